# Messages that can be sent on any screen, by the kind of statement that answers them. Model-written.
# {widget}, {field} and {row} are filled from the screen, and {thing} and {tool} from the lists at the end.
dashboard:
  place: where am I | which dashboard is this | what dashboard am I on | what's this page called | what page is this | name of this dashboard | which board am I looking at | what is this dashboard called? | where are we | am I on the home dashboard | which page am I on right now | what screen is this | am I in a workspace or on a dashboard | what mode am I in | current dashboard?
  screen: what am I looking at | what do you see | what's on my screen | describe this page | what is this | what can you see right now | what's on this dashboard | give me an overview | what's here | summarise the screen | what's showing | what's on the page | tell me about this screen | what's going on here | what have I got open | what's open | can you see my screen | what's in front of me
  drawer: what's open on the right? | what's in the drawer | is the side panel open | what's in the sidebar | which panel is open on the side | what did I open in the side drawer | is the drawer open? | what's that on the right | what is on the right hand side | is anything open in the drawer | which widget is in the side panel | right panel? | what's the slide-out showing | is the sidebar closed | what's in the right pane | what's popped out on the right | which drawer is open | anything in the flyout
  dock: what's in the dock | is the dock open | what does the floating dock have | which tools are in the dock | what's in the toolbar at the bottom | is the dock showing | dock items? | is the dock hidden | what buttons does the dock have | what's on the floating bar | list the dock
  focus: which widget has the focus | what's focused | which panel is selected | what am I focused on | where is my cursor | which widget is active | what panel am I working in
  show visible widgets: which widgets are here | what widgets do I have | list the widgets | what panels are on screen | which cards are showing | what widgets are visible | name the tiles on this dashboard | show me the widgets on this page | what widgets can I see | which panels are open | widgets? | what cards are on this board
  count visible widgets: how many widgets are there | how many panels do I have open | number of widgets on this dashboard | how many cards are showing | how many widgets can you see | count the tiles
  any visible widgets: is the {widget} widget here | is {widget} visible | do I have a {widget} widget | is there a {widget} widget | is the {widget} widget visible?
  absent visible widgets: is the {tool} widget here | is there a {thing} widget | do I have a {tool} widget | is the {thing} widget visible
  summary: tell me about {widget} | what's in the {widget} widget | summarise {widget} | what does {widget} show | how's {widget} looking | give me an overview of {widget} | describe the {widget} panel | what's happening in {widget} | explain the {widget} widget
workspace:
  place: where am I | which workspace is this | what workspace am I in | what's this workspace called | name of the workspace | which project space is open | what mode am I in | what page is this | am I on a dashboard or in a workspace
  screen: what am I looking at | what do you see | what's on my screen | describe this page | what is this | what's here
  active note: what note am I in | which doc am I editing | what am I working on | which note is active | what's the current note | what is this note called | which file am I in | what am I writing | title of this note? | which note is selected | what am I reading | which document is in front | what note is this | which tab am I on | what's the active note | which one am I editing
  drawer: is the side panel open | what's in the drawer | what's open on the right?
  show open notes: what notes are open | which notes do I have open | list my open notes | what's open | which docs are open | what tabs are open | which documents have I got up | show the open notes | what files are open | open notes? | what have I got open
  count open notes: how many notes are open | how many notes do I have up | how many docs are open | number of open notes | how many tabs are open here | count my open documents
  any open notes: is {note} open | is the {note} note open? | do I have {note} open | is my {note} note open | have I got the {note} note open
  absent open notes: is the {thing} note open | is {thing} open? | do I have the {thing} note open | is my {thing} note open | have I got {thing} open
  nothing: what does the second paragraph say | what does the {note} note say | what's in the {note} note | summarise this note | who wrote {note} | when did I create {note} | read me {note} | what's the first line of this note | is {note} finished | does {note} mention the {thing} | who is {note} shared with | what's {note} about
anywhere:
  problems: is anything broken | what's wrong | any problems | any errors? | is something wrong | is everything ok | why isn't this working | what needs my attention | anything failing | what's the problem | are there any issues | how do I fix this | what is wrong? | all good? | anything I should worry about | what's not working | why won't it work | is everything working | what does the error say | why won't this submit? | what should I fix | is there an error | why can't I continue
  unsaved: did I forget to save anything | do I have unsaved changes | is everything saved | anything unsaved? | what haven't I saved | are there pending changes | can I close this without losing work | did I save | what is unsaved? | have my edits been saved | anything left to save
  said: what did you show me earlier | what did you just say | what did you tell me before | repeat your last answer | say that again | remind me what you said | what was your previous reply | what were we talking about | what did we discuss | what was that thing you mentioned | what did you recommend | come again? | could you repeat that | what did you find earlier | remind me what you said about the {field} | what did you tell me about {row} | what did you say about the {thing} | sorry, what was that? | what was your answer about {widget} | you mentioned {row} earlier, what was it | what did you suggest before | repeat that please | what was it you said
  asked: what did I ask you earlier | what was my last question | what did I just say | what have I asked so far | remind me what I asked before | what was my first question? | what did I ask about the {field} | what did I type before this | my previous question? | what was I asking | did I ask you about {row} already | what was the first thing I asked you
  went wrong: what went wrong earlier | did anything fail before | were there any errors recently | what was that error | what problems did I have earlier today | what broke a while ago | what was I struggling with | show past failures | what was the last error message I saw | did something not work previously | any trouble lately | were there any errors before | did anything fail recently? | what went wrong with {widget} earlier | what was the problem a minute ago | has anything gone wrong so far | what was that warning that disappeared | what went wrong before
  did: what did I just do | what was the last thing I did | what have I been doing | what did I click | what did I change a moment ago | what was my last action | show my recent activity here | what just happened | what was I working on before | recap my latest steps | where was I | what button did I press | what did I just do in {widget} | what did I last change | what did I do earlier? | what have I done so far
  before: what was the {field} before | what was the {field} earlier? | what did {widget} show before | what was in {widget} a minute ago | what was the {field} previously | what did the {field} say before that | what was the {field} originally | what did it show earlier | what was the {field} before I changed it | what was on {widget} earlier | what did I see earlier about the {thing} | what was the {field} five minutes ago
  tabs: is this open in another tab | do I have this page open somewhere else | what is in my other tabs | how many browser tabs do I have open | what does my other window show | is it open twice | what is the {field} in my other tab? | is {widget} open in another tab | what's in the other browser tab | do I have this open elsewhere | what about my other tab | is {widget} showing in a different window | any other tabs open? | what's the {field} in the other window | do I have this open somewhere else
  memories: what do you remember | what do you know about me? | list my memories | show what you have memorised | what did I ask you to remember | which memories have you saved | do you recall what I told you | what have you stored about me | do you remember anything about the {thing} | what do you remember about my {thing} | my memories | tell me what you remember
  abilities: what can you do | how can you help me | who are you | what are you capable of | help | what can I ask you | how do you work | what are you good for | introduce yourself | what are you able to do? | how do I use this chat | are you a bot | what's your name | help me | what kind of questions can I ask | what are you
  greeting: hi | hello | hello there | hey | good morning | good afternoon | good evening | how are you | howdy | anyone there? | hiya | yo | hey there! | morning | hi, how's it going
  thanks: thanks | thank you very much | great, that helps | cheers | perfect | okay, got it | bye | thanks a lot | thx | nice one | cool | ok | goodbye | great | that's all, thank you | awesome thanks
  find: find my note about the {thing} | where is my {thing} note? | find the note about making {thing} | where did I write about the {thing} | do I have a note about the {thing} | search my notes for {thing} | which note mentions the {thing} | look for the {thing} dashboard | find my {thing} note | where's the {thing} workspace | is there a doc on the {thing} | dig up my notes on {thing} | locate the {thing} document | any notes about {thing}? | did I write anything down about the {thing} | find the {thing} workspace | where can I find my {thing} dashboard | find my note on {thing}
  catalog: find me a {tool} | recommend a {tool} | I'm looking for a free {tool} | what's a good {tool} | is there an open source {tool} | a free self-hosted {tool} | best {tool} under $10 a month | suggest a {tool} with an API | I need a {tool} for my team | alternative to {product} | {product} vs {product} | something like {product} but cheaper | search the catalog for a {tool} | which {tool} should I use | find me a free self-hosted {tool} in starter | what can I use instead of {product} | any good {tool} apps? | a {tool} in tools | compare {product} and {product} | I want a cheap {tool}, not {product} | software for {thing} | {product} alternatives | recommend a tool to manage my {thing}
  nothing: what's the weather like | what is the capital of Peru | tell me a joke | what is my wifi password | who is my dentist | can you recommend a restaurant? | what is my shoe size? | can you help me with my taxes? | write me a poem | what's 17 times 23 | what's my favourite film? | what's at the top left | what is under that | open {row} | open the {row} one | close {row} | how do I boil an egg | who won the world cup | when did we speak with the landlord? | what did Priya say about the launch? | asdf | translate this to French | when is my flight? | where did I park | what should I have for dinner | delete the {thing} | close the {thing} note | make a new page | send an email to my boss | book a table for two | remove {row} | delete {row} | rename {row} | cancel {row} | add a {thing} | change the {field} | set the {field} to 5 | mark {row} as done | print this | save it | do it again | try it again | why is the {field} so high | how do I change the {field} | what does {field} mean | who changed the {field} | is the {field} correct | what will the {field} be next year | what should I do about {row} | what did I just buy? | how much memory is used? | where is my parcel?
# A stored memory, and questions that it answers.
memory:
  my flight is on Friday: when is my flight? | what day do I fly | when do I leave
  I am allergic to nuts: what am I allergic to | do I have any allergies | can I eat nuts
  my favourite colour is green: which colour do I like best | what colour is my favourite
  I like green tea: what tea do I like | what do I like to drink
  the spare key is under the blue pot: where is the spare key | where did I put the key
  my dentist is Dr Rao: who is my dentist | what's my dentist called
  I parked on level 3: where did I park | which level is my car on
  my shoe size is 42: what is my shoe size? | what size shoes do I wear
  Mum's birthday is 4 May: when is mum's birthday | whose birthday is in May
  our wifi network is called Burrow: what's our wifi called | which network do we use
  my manager is Ines: who is my manager | who do I report to
  the bins go out on Tuesday: when do the bins go out | which day is bin day
  my locker is number 118: what's my locker number | which locker is mine
  I prefer window seats: which seat do I prefer | window or aisle?
  my dog is called Biscuit: what's my dog's name | who is Biscuit
  the report is due on the 15th: when is the report due | what's the deadline for the report
  I live in Leeds: where do I live | what city am I from
  my bike lock is at the office: where's my bike lock
  I take my coffee black: how do I take my coffee | do I have milk in coffee
  my goal is to run a marathon: what's my goal | what am I training for
  my gym opens at 6: when does my gym open
  Sam owes me 20 euros: how much does Sam owe me | who owes me money
  I am vegetarian: am I vegetarian | what's my diet
  my passport expires in June: when does my passport expire
# The words of an action that was found to fit a request, and such requests.
action:
  remove {row}: remove {row} | delete {row} | take {row} out | please get rid of {row} | can you drop {row}
  cancel {row}: cancel {row} | could you cancel {row} for me | please cancel {row}
  open {row}: open {row} | open the {row} one | go to {row} | pull up {row} | take me to {row} | show me {row} in the drawer
  open note {thing}: open my {thing} note | switch to the {thing} note | go to {thing}
  retest {row}: retest {row} | could you test {row} again? | check {row} again
  add {thing}: add {thing} | put {thing} on the list | add a {thing} please | create {thing}
  complete {row}: finish {row} | complete {row} | mark {row} complete
  set {field}: set the {field} to 5 | change the {field} to 20 | make the {field} 3
  search {thing}: search for {thing} | look up {thing} | search {thing}
  undo: undo | take back my last move | undo that | revert it
  hint: give me a hint | hint please | I need a hint | show me a hint
  flip: flip the board | rotate the board
  new game: new game | start a new game as black | let's begin a new game
  play move: play Nf3 please | play e4 | move Qxd5
  close drawer: close the drawer | hide the side drawer
  go to dashboard {thing}: take me to my {thing} dashboard | go to the {thing} dashboard
  refresh: refresh | refresh the list
  turn on {field}: turn on {field} | switch {field} on | enable {field}
thing: budget | timetable | bread | holiday | rent | garden | wedding | taxes | recipes | insurance | roadmap | kitchen | marathon | thesis | invoices | packing | birthday | car | interview | mortgage | reading list | sourdough | conference | renovation | Japan trip | onboarding | pottery | groceries | journal | ideas
tool: password manager | wiki | note-taking app | team chat | CRM | code editor | video editor | calendar | kanban board | email client | analytics tool | backup tool | photo library | help desk | invoicing app | diagram tool | database GUI | time tracker | VPN | site builder
product: Notion | Slack | Trello | Obsidian | Jira | Figma | Dropbox | Zoom | Airtable | Evernote | GitHub | Asana | 1Password | Miro
