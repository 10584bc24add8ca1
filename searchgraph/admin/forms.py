from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from samepage_core.errors import Refused
from samepage_core.files import decoding

from ..catalog import files
from ..models import Import
from ..options import options

SHOWN_SAMPLES = 16


class EncodingForm(forms.ModelForm):
    encoding = forms.CharField(
        required=False,
        widget=forms.Select(choices=[("", "Unicode or Western"), *decoding.ENCODINGS.items()]),
        help_text="For text that is not Unicode. It can also be chosen afterwards, from samples.",
    )

    def clean_encoding(self) -> str:
        name = self.cleaned_data["encoding"]
        try:
            return name and decoding.codec(name)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class RereadForm(EncodingForm):
    """An earlier import's file, in another encoding."""

    earlier = forms.ModelChoiceField(
        Import.objects.exclude(content=b""),
        widget=forms.HiddenInput,
        error_messages={"invalid_choice": "That file is no longer kept. Import it anew."},
    )

    class Meta:
        model = Import
        fields = ["earlier", "collection", "replace", "encoding"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        number = str(self["earlier"].value())
        earlier = Import.objects.filter(pk=number).first() if number.isdecimal() else None
        if earlier and (reading := files.reading(earlier.file_name, bytes(earlier.content))):
            self.initial.update(collection=earlier.collection, replace=earlier.replace)
            samples = [(choice.encoding, f"{choice.label}: {choice.sample}") for choice in reading.choices]
            listed = forms.Select({"size": SHOWN_SAMPLES})
            self.fields["encoding"] = forms.ChoiceField(choices=samples, widget=listed)

    def clean_earlier(self) -> Import:
        earlier = self.cleaned_data["earlier"]
        self.instance.file_name, self.instance.content = earlier.file_name, bytes(earlier.content)
        self.instance.description = earlier.description
        return earlier


class ImportForm(EncodingForm):
    file = forms.FileField(help_text="CSV, JSON, JSON Lines or xlsx, with id, name and description columns.")

    class Meta:
        model = Import
        fields = ["file", "collection", "description", "replace", "encoding"]

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        most = options().MAX_CATALOG_MEGABYTES
        if file.size > most * 2**20:
            raise forms.ValidationError(f"A catalog file may have {most} MB at most.")
        self.instance.file_name, self.instance.content = file.name, file.read()
        return file
