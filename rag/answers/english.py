"""General English: function words, set phrases, classes of related words, and what adjectives measure."""

# Words that help when the screen has them and cost nothing when it does not.
LIGHT_WORDS = """
altogether app around average avg away back big bit called check choose chose chosen combined come comes
coming count current currently describe detail details difference display displayed doing entries entry exact
find get gets getting give go goes going gone gonna got happening having help info information item items just
keep know left let level line list listed long look looking lot lots make mean meant moment money name named
need needs new now number out over overall overview page panel pick picked put quick read remind right say
says screen see seeing set show showing shown shows stuff sum summarise summarize summary supposed take taken
takes taking there thing things think through time today together tonight took total up use used uses using
value want way whole widget
"""

# Rewritten in questions and on screens alike.
PHRASES = {
    "soldout": "sold out|out of stock|run out|ran out|no stock",
    "instock": "in stock",
    "throttled": "rate limit(?:ed|ing|s)?|too many requests",
    "underway": "in progress|under way|being worked on",
    "todo": "(?:left|still|yet|have|need) to do|not started",
    "percent": "per cent",
    "total": "in all|add(?:s|ed)? up(?: to)?|all together|comes? to$",
    "count": "number of|num of",
    "now": "right now|at the moment|so far|at present",
    "when": "(?:what|which) (?:time|date)(?= (?:is|does|do|did|will|was|are|am|should)\\b|$)"
    "|what is (?:the best|the right|a good) time(?= to| for)",
    "turn": "(?:(?<=it my )|(?<=it your )|(?<=whose ))(?:move|go)",
    "why": "how come",
    "much": "(?<=what )percent(?:age)?",
    "owner": "in charge(?: of)?|responsible for|look(?:s|ing) after|dealing with|working on",
    "expired": "out of date",
    "ontime": "on time|on schedule",
    "low": "running (?:low|out)(?: of| on)?|(?:nearly|almost) out(?: of)?|low on",
    "depart": "takes? off|taking off|sets? off",
    "start": "kicks? off",
    "login": "(?:log|logged|sign|signed) in",
    "wrong": "the matter|acting up|playing up|needs? (?:my |your )?attention|up with",
    "upcoming": "coming up",
    "latest": "most recent(?:ly)?",
    "current": "(?:(?<=am i )|(?<=are we ))(?:on|in|at)$|(?<=\\w is )(?<!what is )this$",
    "off": "(?:turned|switched) off",
    "on": "(?:turned|switched) on",
}

# `members: hints`. A question's word matches a screen's word when the first is a member or a hint of a class
# and the second is a member of it. A class is known by its first member.
ATTRIBUTES = """
price cost fee fare charge rate rent premium amount: pay paid spend worth owe money trading selling
total subtotal sum amount balance bill: owe pay cost spend spent damage money price
balance funds credit savings: money cash afford
spent spend spending expense expenses used: cost paid blown
revenue sales income earnings profit takings turnover: earn make made money sold
salary wage pay compensation: earn make paid
budget limit cap quota allowance max maximum capacity: allowed fit hold afford
discount coupon promo voucher promotion offer: code deal saving
tax vat duty
quantity qty count units copies stock amount:
servings portions serves: people feed
time date day deadline timestamp eta at when schedule scheduled due: start begin
duration seconds minutes hours days ms sec secs min mins elapsed uptime runtime length time eta: wait
latency response ping lag ms delay: respond answer reply speed
speed pace velocity throughput bandwidth mph kph kmh mbps rpm:
distance km miles mileage range meters metres: drive travel ran
odometer mileage: driven
size bytes kb mb gb tb storage space disk capacity area: room
fps framerate: frame
weight kg lbs grams mass: weigh
height altitude elevation:
age:
year born birthday birth released founded:
temperature temp degrees celsius fahrenheit setpoint: heat heating weather thermostat
humidity moisture:
rain precipitation showers rainy: umbrella wet raining
weather conditions condition forecast sky outlook: outside
wind gust breeze:
battery charge soc: juice power charged
fuel petrol gas tank:
volume sound loudness:
brightness dimmer:
rating stars score review reviews satisfaction: rated satisfied happy
score points goals grade mark marks result: winning losing leading scored
rank ranking position place standing:
priority severity urgency importance:
progress percent completion pct percentage: along through
popularity views likes votes plays visits visitors downloads followers hits clicks traffic: people
calories kcal energy:
pulse heart bpm:
colour color shade paint:
phone telephone mobile tel call: ring dial page
email mail:
address street postcode zip:
url link href website domain site: address
password passcode passphrase pin secret:
version release build revision firmware:
language locale lang:
currency:
timezone zone tz:
brand manufacturer maker make vendor:
carrier courier airline shipper operator: delivering company
seat: sit sitting
dose dosage mg strength:
frequency interval every repeat recurrence cycle schedule: often
warranty guarantee:
policy terms rules:
memory ram mem:
cpu processor load:
yesterday:
tomorrow:
"""

SYNONYMS = """
person ahead leader to owner assignee assigned author user lead manager contact by host organizer \
organiser driver doctor teacher instructor artist sender customer client player member guest reviewer \
agent captain primary nurse speaker winner recipient patient passenger director coach tenant opponent \
requester approver courier carrier from with team turn:
place location environment address restaurant shop pickup dropoff hotel seat city room venue region \
country destination site zone gate platform aisle shelf area store warehouse folder path stop station \
terminal office position floor bay town building origin to url:
status state result health outcome condition phase stage availability: going doing over
reason cause error message note explanation detail because:
good ok fine operational healthy working passed passing success successful succeeded online up valid green \
normal connected ready ontime stable running: work alright well pass alive usable functioning reachable
bad failed failing failure error broken down unhealthy offline crashed invalid unreachable degraded red \
critical faulty fault disconnected: wrong problem issue trouble break broke dead
done complete completed finished closed resolved checked ended over ticked received: finish bought buy
todo pending open outstanding incomplete remaining waiting queued unfinished backlog: left awaiting
underway doing running active ongoing processing started playing live: going
enabled on active activated: running lit
disabled off inactive deactivated paused:
current active selected focused chosen playing: editing viewing open now picked
remaining left rest available free: spare more clock
available instock stock free vacant open: empty spare buy
soldout unavailable backordered: gone
occupied taken booked busy reserved full:
ontime punctual:
late delayed overdue behind delay: slipping
cancelled canceled scrapped axed:
throttled limited:
rejected declined denied refused invalid bounced:
approved accepted confirmed granted yes attending going: coming agreed
paid settled:
locked secured lock: secure
open opened ajar:
closed shut:
unread unseen new:
read seen opened:
starred flagged pinned favourite favorite bookmarked liked important:
muted silenced silent:
urgent critical high important:
low short: restock reorder
missing absent away: lacking
have owned present:
start begin begins starts from opens since kickoff: commence
end ends finish until expires expiry expiration closes stop: deadline over expire done soldout valid
due deadline:
submitted sent: handed
renewal renews renew billing: billed charged
arrival arrive arrives eta delivery delivered expected: land come get turn show reach
departure depart departs leaves: leave go
shipping delivery postage shipment: ship sent posted
destination to dest dropoff: dropped heading headed going flying bound
origin from source pickup: leaving
sender from: sent emailed wrote messaged
recipient to: sending goes addressed
owner assignee assigned responsible lead agent handler supervisor manager: owns handling handles
author writer by creator reporter: wrote written made created opened posted filed raised
artist singer band performer: sings singing by
teacher instructor tutor professor trainer coach: teaches teaching
doctor physician dr gp vet prescriber:
customer client buyer account:
member user people person recipient participant attendee guest player staff employee teammate passenger: folks
updated modified edited changed synced refreshed saved:
created added opened joined:
last latest previous recent: newest just recently
next upcoming following queue: after
target goal objective setpoint quota desired: aim aiming set
program cycle mode setting preset:
method type kind format mode category class: way how
plan tier subscription package membership:
payment pay checkout billing card: paying
cart basket bag trolley: buying ordering order shopping
item product article goods:
order purchase: bought ordered
invoice bill:
transaction payment charge purchase expense:
task todo ticket issue card chore job:
event meeting appointment calendar agenda booking session schedule:
message email mail inbox conversation thread chat:
note doc document file page draft:
file attachment upload download:
folder directory path:
photo image picture pic:
song track tune music playing: listening
movie film video episode show: watching
link bookmark shortcut:
query search term keyword: searched typed looking searching
result match hit: found
filter facet: filtered narrowed
sort order ordering sorted: ordered
server host node machine instance box:
service provider vendor api:
key token credential:
device gadget appliance:
light lamp bulb:
car vehicle truck van:
parcel package shipment:
medication medicine drug pill prescription meds: tablet
course class lesson module subject:
assignment homework coursework:
workout exercise activity run training:
stock share holding ticker symbol position:
step stage phase:
section tab page view:
turn: go move play side
move ply: played play
game match:
clock timer: time left
opponent rival versus: against playing
alert warning alarm notification notice:
incident outage:
theme appearance: dark
network wifi ssid:
environment env: production staging
repository repo:
id number code reference ref confirmation:
role job title position:
used usage utilization utilisation consumed consumption: full using
change delta gain growth trend: moved grew performer performing
average avg mean:
max maximum high peak highest top:
min minimum low lowest:
configured setup:
name title label: called named
tag label category genre topic: tagged
period range window timeframe span:
additions added insertions:
deletions removed deleted:
debt fine fines due owed outstanding arrears: owe
expired lapsed stale outdated:
driver courier rider: bringing delivering driving
vehicle car model make: driving riding
health hp life lives hearts:
rsvp reply response attendance: replied answered coming
loan mortgage borrowed rental: lent
post article story:
streak: row consecutive
output production generation yield: producing generating making
power watts kw kwh electricity energy: drawing
event party occasion wedding concert conference:
attendees attendance registered registrations signups:
comment reply feedback remark: said
error errors failure exception:
retry attempt tries:
permission access privilege rights: allowed
visibility public private shared: see
subscriber follower fan:
reservation booking:
flight plane:
train bus tram ferry:
hotel accommodation lodging: staying
room bedroom:
meal dish food dinner lunch breakfast recipe: eat eating cooking
diet dietary allergy allergies: allergic
vaccine vaccination jab shot:
exam test quiz:
book novel: reading
candidate applicant:
deal opportunity lead:
company organization organisation employer business firm:
department team group squad:
deploy deployment release rollout:
job pipeline build workflow:
uptime availability:
holiday vacation leave pto:
shift rota duty:
interest apr:
tip gratuity:
refund reimbursement return:
difficulty level: hard easy
win won victory: beat
ahead leader winner: winning leading won
capacity seats: people fit
loss lost defeat:
sleep slept asleep:
sunrise dawn:
sunset dusk:
camera webcam video:
microphone mic audio:
font text typeface:
sms: text
os platform: operating
threat virus malware:
deductible excess:
words word pages characters:
resolution quality:
vote ballot poll: voted
option choice answer:
"""

OPPOSITES = """
good bad, done todo, enabled disabled, available soldout, available occupied, open closed, read unread,
approved rejected, done underway, paid todo, ontime late, missing have, volume muted,
soldout remaining
"""

# `adjectives: classes that they measure`. A minus means that more of the adjective is less of the class,
# and `number` stands for any quantity.
SCALES = """
high great much many max maximum: number
low few little min minimum: -number
big large huge: size total price number
small tiny: -size -total -price -number
good well strong: rating score change -rank -latency number
bad poor weak: priority -rating -score -change rank latency -number
ahead: score popularity rating progress -rank
behind: -score -popularity -rating -progress rank
expensive pricey pricy costly dear valuable: price total
cheap affordable: -price -total
fast quick speedy snappy responsive: speed -latency -duration
slow sluggish laggy: -speed latency duration
long: duration latency distance size words
short brief: -duration -latency -distance -size
far distant: distance progress odometer duration
near close: -distance -time
hot warm: temperature max
cold cool chilly: -temperature -min
hard: cpu priority
heavy: weight size cpu memory
light: -weight -size
tall: height
old: age -time -year
young: -age time year
new recent late fresh: time year -age
early soon: -time -duration
popular busy: popularity cpu used number
quiet: -volume -popularity -cpu -number
loud: volume
bright: brightness
wet rainy humid damp: rain humidity
dry: -rain -humidity
windy: wind
full: used progress battery fuel -remaining
empty: -used -battery -fuel -quantity
urgent important severe serious: priority -time
"""

IRREGULAR = {
    "best": "good", "better": "good", "worst": "bad", "worse": "bad", "most": "much", "more": "much",
    "least": "little", "less": "little", "furthest": "far", "farthest": "far", "further": "far",
    "top": "good", "bottom": "bad", "max": "max", "maximum": "max", "min": "min", "minimum": "min",
    "winning": "ahead", "leading": "ahead", "ahead": "ahead", "losing": "behind", "peak": "high",
}  # fmt: skip

STATES = "good bad done todo underway late ontime cancelled approved rejected paid available soldout"
LEVELS = "trivial low minor normal medium moderate high major urgent critical blocker"
PARTICIPLES = "held made sent kept built bound due won lost paid sold done run worth born found told brought"
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1, "final": -1}
UNITS = """
bpm cm days gb grams hours kb kg km kmh kph kw kwh lbs liters litres mb mbps mg miles min mins minutes ml mm
mph ms sec seconds tb years
"""

CHANGES = {"up": 1, "gained": 1, "rose": 1, "rising": 1, "down": -1, "dropped": -1, "fell": -1, "falling": -1}
UNSAVED = "unsaved save saved saving dirty uncommitted unapplied unpublished"
