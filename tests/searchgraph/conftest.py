import uuid

import pytest

from searchgraph.catalog.importing import import_file

TOOLS = """\
id,name,description,categories,interface,deployment,features,aliases,price,currency,language,updated
slack,Slack,Team chat in channels,Chat,Web|Mobile,Cloud,Threads|SSO,,8,USD,PHP,2024-01-05
zulip,Zulip,Team chat with topics,Chat,Web|API,Self-Hosted|Cloud,Threads,,6,USD,Python,2024-02-05
mattermost,Mattermost,Secure team chat for developers,Chat,Web|CLI,Self-Hosted,SSO,,10,USD,Go,
element,Element,Encrypted chat and calls,Chat,Desktop|Mobile,Self-Hosted,Video Calls,Riot,0,USD,Rust,
teams,Microsoft Teams,Meetings and chat for the office,Chat,Web|Desktop,Cloud,Video Calls,,4,EUR,C#,
sweeper,Sweeper,Deletes caches to free up disk space,Utilities,Desktop,Local,,,15,USD,C,
spider,Spider,Web scraping framework,Data,CLI,Local,,,0,USD,Python,
locker,Locker,Cloud storage for your files,Files,Web,Self-Hosted,,,,,PHP,
"""


def new_name():
    return f"catalog-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def tools(django_db_setup):
    """The name of a catalog that no test changes."""
    import_file(name := new_name(), "tools.csv", TOOLS.encode())
    return name


@pytest.fixture
def load():
    """Import text into this test's own catalog, which is `load.name`."""

    def load_(text=TOOLS, file_name="tools.csv", **options):
        return import_file(load_.name, file_name, text.encode(), **options)

    load_.name = new_name()
    return load_
