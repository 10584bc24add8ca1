"""A new account's first workspace."""

NAME = "Studio"

# In the order of their tabs. The first is active.
OPEN = {
    "Project Plan": """\
Open the pottery studio to evening classes by spring.

## Milestones

- [x] Sign the lease
- [x] Order six wheels
- [ ] Install the kiln and have it inspected
- [ ] Publish the timetable

## Risks

The kiln needs its own circuit, which may push us past the [[Budget#Equipment|equipment budget]].
What we decided is in [[Meeting Notes]]. The [[Timetable]] is not written yet: follow the link to start it.
""",
    "Meeting Notes": """\
## Weekly check-in

**Decided**

- Classes take eight people at most.
- Clay and firing are included in the fee.

**Next**

- [ ] Get two quotes for the wiring
- [ ] Add the inspection date to the [[Project Plan#Milestones|plan]]
""",
    "Budget": """\
What it costs to reach the first class in the [[Project Plan]].

## Equipment

| Item | Planned | Spent |
| --- | ---: | ---: |
| Kiln | 4,200 | 3,950 |
| Six wheels | 5,400 | 5,400 |
| Shelves and tools | 900 | 310 |
| **Total** | **10,500** | **9,660** |

## Each month

Rent is 1,150. Allow 300 for power and 250 for clay and glazes.
""",
}

CLOSED = {
    "How notes work": """\
Notes are Markdown, and are saved as you type.

- Put a title in double brackets to link to it: `[[Budget]]` gives [[Budget]].
- Add `#Heading` to point at a section, or `|other words` to change the link's text.
- Renaming a note updates the links to it.
- Import Markdown files or a zip of them from the workspace menu, and export from there too.

Personas see titles and counts. They see a note's text only if you attach it or allow it.
""",
}
