from samepage.settings import database


def test_a_database_url_may_name_a_socket_folder_as_libpq_does():
    config = database("postgres://ada@%2Frun%2Fpostgresql/site?sslmode=disable")
    assert (config["HOST"], config["OPTIONS"]["sslmode"]) == ("/run/postgresql", "disable")
