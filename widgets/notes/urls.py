from django.urls import path

from . import views

urlpatterns = [
    path("w/", views.first, name="workspaces"),
    path("w/<int:workspace_id>/", views.workspace, name="workspace"),
    path("w/<int:workspace_id>/<int:note_id>/", views.workspace, name="note"),
    path("w/<int:workspace_id>/files/<int:attachment_id>/", views.attachment, name="attachment"),
]
