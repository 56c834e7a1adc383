# Ways to say each meaning. {a|b|} picks one option, and $name one entry of `shared`.
#   <A>, <B> anchors   <t>, <T> the subject's noun and its plural   <N> a number   <O> an ordinal   <C> a colour
# Forms: adj goes before the noun; pp after it, or after "it is"; has after "with" or "it has"; verb after "it" or
# "that"; says is a clause of its own; about goes before "this <t>"; of before "of the <T>"; bare straight after the
# noun; split round it. Views set the viewpoint, with another form; glances do so now and then.
shared:
  just: ["", "", "", "", "", "", "", "", "directly", "right", "just", "immediately", "{slightly|somewhat|kind of|a bit|almost}"]
  put: ["", "", "", "", "", "", "", "", "", "located", "located", "sitting", "placed", "{positioned|situated|standing|found|set|kept|resting|seen|tucked|pushed}"]
  ask: ["", "", "", "", please, "{can|could|would|will} you {||please}", "i {want|need|d like|would like} you to", "{let s|let us|shall we|can we|could we|we should|you should|you need to}", "{time to|it is time to|try to|go and|go ahead and|now|next ,|then}", "{do me a favor|be so kind|hurry up} and", "{why don t you|would you mind}", "<w> ,"]
  travel: [go, go, head, "{walk|drive|move|come|run|get|proceed|return|navigate|travel|hurry}", <w>, <w>, <w>]
  hung: ["", "", "", "{hanging|mounted|hung|located|up|fixed|attached}"]
  left: [left, left, left, left, "left hand", "far left"]
  right: [right, right, right, right, "right hand", "far right"]
  of_them: ["", "", "", "of the {two|2|three|3|four|pair|bunch|group|set|row}", "of the {|two|two|three|2|3} <T>", "in the room", "of {all|them|them all}", one]
  room: [room, room, room, room, room, "{kitchen|bedroom|office|bathroom|living room|area|space|apartment}"]
  face: [facing, facing, facing, facing, "when facing", "if facing", "{if|when|as|while} you {are|re} {facing|looking at|looking toward|standing facing}", "{if|when|as} you {face|look at|look towards}", "looking {at|at|toward|towards|straight at}", "{when|while|if} {looking|staring|looking directly} at", "{face|look at|turn to|turn towards}", "{stand|standing|when standing|if you stand|if you are standing|if you were standing} {in front of|before|facing|at the foot of|at the end of}", "{|viewed|seen|looking} from the {foot|front|end} of", "{when|while|if} {looking|viewing|you see}", "imagine {|you are|you re} {facing|looking at|standing in front of}", "{when|as} you {enter|walk in} {|the room} and {face|look at}", "{|when|if you are} standing in the {middle|center} of the room {|,|and} {facing|looking at}", "from the {middle|center} of the room {|,} {facing|looking at}"]
  back_to: ["{|standing|when standing|stand|if you stand} with your back {to|against|toward|towards}", "{facing|looking|if you face|turned} away from", "{|when|as you are|if you are} {entering|coming in|walking in} {|the room} {from|through|by}", "{if|when|as} you {enter|walk in|come in|walk into the room} {through|from|at}", "{|when|if you are|if you were} {sitting|lying|seated|laying} {on|in}", "imagine {you are|you re} {sitting|lying|laying} {on|in}", "{if|when} your back is {to|against}", "{standing|if you stand} {in|at} "]
  closest: [closest, closest, closest, closer, closer, nearest, nearest, nearer]
  farthest: [farthest, farthest, furthest, furthest, farther, further]
  by: [next to, next to, next to, next to, beside, by, near, near, close to, adjacent to, "{alongside|against|up against|touching|besides|abutting|at the side of|to the side of|at the end of|at the foot of|at the corner of|neighboring|attached to|connected to|along}"]
  over: [above, above, above, over, over, "{overhead of|higher than|on the wall above|on the wall over|up above}"]
  below: [under, under, under, below, below, beneath, underneath, underneath, "on the {floor|ground} {under|below|beneath}"]
  atop: ["on", "on", "on", "on", "on top of", "on top of", "{atop|upon|on the top of|supported by|on the surface of|on the back of|on the edge of|on the end of|at the end of|on the corner of|on one side of|on the seat of}"]
  compound: ["{wooden|wood|metal|glass|plastic|leather|framed|rolling|storage|office|kitchen|bathroom|dining|laundry|computer|wall|hanging|sliding|folding}"]
  owner: ["{maria|tom|john|sarah|david|emma|peter|lisa|ahmed|chen|julia|mike|kate|paul|nina|sam}", "{my|the|your} {brother|sister|dog|cat|baby|manager|teacher|guest|son|wife}", "{mom|dad|grandma|someone}"]
  not: [not, not, not, "not {directly|right}"]
  it: [it, it, it, it, it, it, it, "{them|this|this one}", "the <t>"]

frames:
  lead: ["", "", "", "", "", "", "", "", "", "", "{choose|select|pick|find}", "{choose|select|pick|find}", "{it is|it s|its|this is|that is|that s|i am}", "{it is|it s|this is}", "{|please|can you|could you|robot ,|hey robot|ok now|now|would you please} {find|get|bring me|fetch|grab|show me|go to|locate|point to|take me to|look for|pick up|navigate to|drive to|move to|head to|give me|check|inspect|approach|click on|identify|pick out|help me find|search for|go and get|clean|open|walk over to}", "{where is|where s|where are|do you see|can you see|have you seen|which is|which one is|is there|where did i leave|do you know where i can find|tell me where to find}", "{i|we|you} {want|need|are looking for|would like|should pick|will want|mean|need to find}", "{i am|i m|} looking for", "{we|you} are looking for", "the {correct|right|target|desired} {one|answer|choice|item|object} is", "{the one|what} you {want|need|are looking for} is", "your {target|goal|choice} is"]
  # What a robot is told to do. Its verbs and idioms are endless, so many are a <w>: any word at all.
  errand: ["$ask $travel {|||on|back|straight|right} {||over|over|up|down|out|along|across} {to|to|to|toward|towards}", "$ask $travel {||over|up|on over} to", "<w> {over|up|down|across|back|along} to", "$ask {make|find|work|<w>} your way {|over|back} to", "$ask {take|have|get|<w>} a {||quick|closer|good} {look|look|glance|<w>|<w>} at", "$ask {take|snap|send me} a {photo|picture|snapshot} of", "$ask {wipe|turn|switch|tidy|check|clear|look|<w>|<w>} {down|up|off|on|out|over|at}", "$ask {<w>|<w>|water|empty|close|dust|move|describe|face|visit}", "$ask {wait|stop|stand|park|stay|meet me|<w>} {at|by|near|next to|in front of}", "{your|the|my|our} {|next|first|new} {destination|task|<w>|<w>} is", "i need {a hand|help|some help} with", "{what about|how about|tell me about|i am interested in|i am talking about}", "$ask {take|bring|carry|lead|guide|<w>} {this|it|that|me|us|yourself} {|over|back} to"]
  urging: ["", "", "", ".", ".", ".", "{|,} {would|will|could|can} you {|.}", "{right now|right away|now|first|next|quickly|for me|again} {|.}", "{|,} {when|if} you {can|get a chance|have time} {|.}", "and {wait|stop|come back|report back|tell me what you see} {|.}"]
  tail: ["", "", "", "", "", "", "", "", "", "", "", "", ".", ".", ".", ".", ".", ".", "{|,} {please|thanks|for me|in the room|in this room} {|.}", "{is the one|is correct|is the right one|is what you want|is your target|is the one i mean|is it} .", ". {choose|pick|select} {it|this|that one|this one} ."]
  opening: ["this is", "this is", "this is", "there is", "there is", "it is", "", "", "{it s|there s|that is|here is|the object is|this object is|the item is|we see|you can see|these are|there are}"]
  relative: ["", "", "", "", "", "", "that is", "that is", "{which is|that s|that are|, the one|, it is}"]
  also: ["", "", "and", "and", ",", "{and is|and also|that is|, and|but|and it is|that is also}"]
  then: [".", ".", ".", ".", ".", ",", "", "{and|, and}"]
  it: [it, it, it, it, "the <t>", "the <t>", "{this <t>|this <t>|this one|this|the correct one|the one you want|the correct <t>|the object|they}"]
  is: [is, is, is, is, is, is, is, is, "{s|are|will be|sits|stands|should be|can be found|appears to be|is the one|is the one that is|would be|lies|rests|hangs}"]
  having: [with, with, with, "that has", "{which has|having|that have|where there is}"]
  has: ["it has", "it has", "there is", "there is", "{the <t> has|this one has|there are|you will see|it also has|there s}"]
  among: ["{of|out of|among|between} the <N> <T> {|in the room} ,", "there are <N> <T> {|in the room|here} {.|,}", "{look at|find|you will see} the {|<N>} <T> {.|,}", "{of|from} {all|all of} the <T> ,"]
  one: [one, one, one, "<t>", "{option|item}"]
  every: ["the", "the", "the", "all the", "{all|all of the|both|both of the|my|these|those|any|some|}"]
  reply: ["the", "the", "the", "", "{it is|it s|i mean|i meant|i want} the"]
  introduce: ["{find|look for|locate|go to|there is|you will see|start at|first find}"]

# What anyone might say and no box can confirm. The network must learn to pass over it.
unverifiable:
  adj: ["{wooden|wood|metal|plastic|leather|glass|fabric|ceramic|steel|cloth|wicker|padded|upholstered|cushioned|porcelain|stainless steel|mesh|marble|cardboard}", "{open|closed|empty|full|messy|clean|dirty|folded|old|new|plain|modern|fancy|nice|soft|comfortable|shiny|striped|patterned|colorful|framed|curved|flat|simple|standard|regular|heavy|broken|upright|rolling|floral|frosted|cluttered|matching|normal|decorative|sturdy}", "{kitchen|office|bathroom|bedroom|dining|storage|living room|work|study|electric}", "{correct|correct|target|only|other|single|double|main|entire|actual}", "{four|three|two|4|3} {legged|seater|drawer|door|tier|seat}"]
  pp: ["{open|closed|shut|empty|full|turned on|turned off|switched off|folded|pushed in|pulled out|tilted|crooked|partly hidden|hard to see|fully visible|cut off|upside down|in use|unmade|opaque|clear|at an angle|lying flat|standing upright}", "made {of|from|out of} {wood|metal|plastic|leather|glass|cloth|fabric|steel}", "{used|meant|good} for {sitting|storage|sleeping|writing|cooking|work|washing|holding things}", "the {north|south|east|west|northwest|southeast|northeast|southwest} most {one|<t>}", "facing {the|a} {left|right|wall|far wall|room|center|front|back}", "{facing|turned|pointing} {|to the|toward the} {north|south|east|west|viewer|camera|us|forward|outward|inward|away|sideways}", "in the {kitchen|living room|bedroom|bathroom|hallway|office|dining room|main room|other room|kitchen area|room}", "{on|at|in|along} the {north|south|east|west|northern|southern|eastern|western|far|other|opposite} {side|end|part} {|of the room}", "{covered in|full of|filled with|piled with} {stuff|things|junk|items|clutter}"]
  has: ["a {curved|wavy|boxy|simple|irregular} {shape|design|look}", "{four|4|two|three|no|long|metal|wooden|thin|curved|silver|black|white} {legs|arms|armrests|wheels|handles|drawers|knobs|sides|edges|panels|seats|buttons|stripes|dots|hinges|panes|sections|leaves|straps}", "{a|a|no|a small|a tall|a metal|a wooden|a black|a white|a curved|a flat|a dark|a soft} {handle|lid|back|backrest|knob|frame|top|base|surface|pattern|design|cover|logo|label|shade|liner|border|finish|headboard|cord|hole|stain|edge} {|||on it|on the front|on top}", "{stuff|things|something|nothing|items|writing|a lot of stuff|some things|nothing else|more items|clutter} {on it|in it|on top|inside|written on it}"]
  verb: ["{looks|seems|appears} {old|new|comfortable|different|broken|like the others|empty|heavy}", "you {can|can t|cannot|would|could} {see|use|sit on|open|reach} {||fully|easily|first}"]

colors:
  black: [black, black, black, black, "{jet black|dark|charcoal|all black}"]
  gray: [gray, gray, grey, grey, "{silver|metallic|grayish}"]
  white: [white, white, white, white, "{off white|ivory|all white|whitish}"]
  beige: [beige, beige, tan, tan, "{cream|light brown|light wood|khaki|sand|light tan}"]
  brown: [brown, brown, brown, brown, "{wooden|wood|brownish|chocolate|brown wooden|oak|walnut}"]
  red: [red, red, red, "{maroon|burgundy|reddish|crimson}"]
  orange: [orange, orange, orange, "{rust|amber|peach}"]
  yellow: [yellow, yellow, yellow, "{gold|golden|mustard|yellowish}"]
  green: [green, green, green, "{olive|lime|olive green|greenish|mint}"]
  blue: [blue, blue, blue, blue, "{navy|teal|turquoise|navy blue|bluish|aqua}"]
  purple: [purple, purple, "{violet|lavender|plum}"]
  pink: [pink, pink, "{magenta|rose|pinkish}"]

meanings:
  # Attributes
  color: {adj: ["<C>", "<C>", "<C>", "<C>", "<C>", "<C>", "<C>", "<C> {colored|coloured}", "{solid|mostly|plain} <C>"], pp: ["<C>", "<C>", "<C> in {color|colour}", "{painted|colored|mostly|completely} <C>"], has: ["a <C> {color|top|seat|cover|finish|surface}"]}
  not color: {pp: ["not <C>"], says: ["not the <C> {one|<t>}", "the only one that {is not|isn t} <C>"]}
  dark: {adj: [dark, darker, darker, darkest, "{dark|darker} {colored|coloured}"], pp: ["{darker|dark|the darkest} {|in color|than the {other|others|rest}}", "the darker $of_them"]}
  light: {adj: [light, lighter, lighter, "{lightest|brighter|bright|pale|brightest}", "{light|lighter} {colored|coloured}"], pp: ["{lighter|brighter|the lightest} {|in color|than the {other|others|rest}}", "the lighter $of_them"]}
  large: {adj: [large, larger, largest, big, bigger, biggest, "{huge|giant|very large|full size|oversized}"], pp: ["{larger|bigger} {|in size|than the {other|others|rest|other one}}", "the {larger|bigger|largest|biggest} $of_them", "{large|big}"], says: ["not the {small|smaller|little} {one|<t>}"], of: [larger, bigger, largest, biggest]}
  small: {adj: [small, small, smaller, smaller, smallest, little, "{tiny|very small|mini|compact|tiniest}"], pp: ["smaller {|in size|than the {other|others|rest|other one}}", "the {smaller|smallest} $of_them", small], says: ["not the {big|bigger|large|larger} {one|<t>}"], of: [smaller, smallest]}
  medium: {adj: ["{medium|mid|middle} {size|sized}", "second {largest|biggest|smallest}"], pp: ["neither the {biggest|largest} nor the smallest"]}
  tall: {adj: [tall, tall, taller, tallest, tallest, "{full length|very tall|vertical|floor to ceiling}"], pp: ["taller {|than the {other|others|rest}}", "the {taller|tallest} $of_them", tall], says: ["not the {short|shorter} one"], of: [taller, tallest]}
  short: {adj: [short, shorter, shortest, "{low|squat}"], pp: ["shorter {|than the {other|others|rest}}", "the {shorter|shortest} $of_them"], says: ["not the {tall|taller} one"], of: [shorter, shortest]}
  long: {adj: [long, long, long, longer, longest, wide, wider, "{widest|very long|elongated|broad}"], pp: ["{longer|wider} {|than the {other|others|rest}}", "the {longer|longest|wider|widest} $of_them", long], of: [longer, longest, wider, widest]}
  narrow: {adj: [narrow, narrower, "{narrowest|skinny|thin|thinner|skinnier|slim}", "{shorter|shortest|short}"], pp: ["{narrower|thinner|less wide} {|than the {other|others|rest}}"], of: [narrower, thinner]}
  high: {adj: [top, top, upper, upper, higher, highest, "{high|topmost|uppermost|top most|overhead|hanging|raised}"], pp: ["{on|at the|on the} top {||of the {stack|pile}}", "{higher|highest|high} {|up} {||on the wall|off the {ground|floor}}", "$closest to the ceiling", "$farthest from the {floor|ground}", "the {higher|highest|upper|top} $of_them", "{up high|up top|above the {other|others|rest|other one}}"], says: ["not the {lower|bottom} one"], of: [higher, highest, top, upper]}
  low: {adj: [bottom, bottom, lower, lower, lowest, "{low|bottommost|bottom most}"], pp: ["{on|at} the bottom {||of the {stack|pile}}", "{lower|lowest|low} {|down} {||on the wall|to the ground}", "$closest to the {floor|ground}", "the {lower|lowest|bottom} $of_them", "{down low|{below|under} the {other|others|rest|other one}}"], says: ["not the {upper|top|higher} one"], of: [lower, lowest, bottom]}
  round: {adj: [round, round, round, circular, "{oval|cylindrical|rounded|circle}"], pp: ["{round|circular} {|in shape}", "shaped like a {circle|cylinder}"], has: ["a {round|circular} {shape|top}"]}
  rectangular: {adj: [rectangular, rectangular, "{rectangle|oblong}"], pp: ["rectangular {|in shape}", "{a|shaped like a} rectangle"], has: ["a rectangular {shape|top}"], says: ["not the round one"]}
  square: {adj: [square, square, "square shaped"], pp: ["square {|in shape}"], has: ["a square {shape|top}"]}
  l-shaped: {adj: ["l {shaped|shape}", "l shaped"], pp: ["{l shaped|shaped like an l}"]}
  corner: {adj: [corner], pp: ["$put {in|in|in|at|near|by} {the|the|a} {|||||||far|back|very|left|right|far right|back left|northeast|southwest} corner {||of the $room}", "$closest to the corner {|of the $room}"]}
  not corner: {pp: ["not in {the|a} corner", "{away|$farthest|$farthest away} from the corner {|of the $room}"], says: ["not the one in the corner"]}
  wall: {pp: ["$put {against|against|up against|along|by|next to|near|touching|backed up to} {the|the|a} {||||far|back|side} wall", "$closest to {the|a} {|||white|blue|yellow|gray|brick|long|outer} wall", "{on|at} the {side|edge} of the room", "$put {against|along|on|by} the {left|right|north|south|east|west|far|back|white|opposite} wall {||of the room}"], has: ["its back {to|against} the wall"]}
  not wall: {pp: ["not {against|touching|by|next to|near|on} {the|a|any} wall", "{away|$farthest|$farthest away} from the {wall|walls}"], says: ["not the one {against|by} the wall"]}
  central: {adj: [central, freestanding], pp: ["$put {in|in|in|at|near|toward|towards} the {middle|center|centre} of the $room", "$closest to the {middle|center} of the $room", "out in the open"]}
  grounded: {pp: ["$put {on|on|on|down on|lying on|laying on} the {floor|floor|ground}", "at {floor|ground} level"]}
  raised: {pp: ["{not on|off|up off} the {floor|ground}"], says: ["not the one on the {floor|ground}"]}
  mounted: {adj: [wall, "wall mounted"], pp: ["$hung {on|on|on|to|from} the wall"]}
  alone: {adj: ["{lone|solitary|isolated|single|separate|lonely}"], pp: ["$put {|all|off} {by itself|by itself|alone|on its own}", "{away|apart|separate|$farthest|$farthest away} from {the|all the} {others|rest|other <T>|other ones|group}", "not {next to|near|with|beside} {another|any other|the other} {<t>|one|<T>}", "standing alone", "on the side with no other <T>"]}
  grouped: {pp: ["{in|part of|one of} {a|the} {group|set|row|cluster|line} of <N> {|<T>}", "one of {|the} <N> {|<T>} {together|side by side|next to each other}", "on the {side|wall} with <N> <T>"]}
  leftmost: {adj: [left, left, leftmost, "left most", "far left", "left hand"], pp: ["{on|on|on|to|at} {the|the|the|your} $left {|||side}", "{$farthest|most|all the way} {|to the|on the} left", "the {left|leftmost|left most} $of_them", "{first|1st} {from|on} the left", "on the left end {|of the row}", "left of the {other|others|other one}"], says: ["not the one on the right"], of: [leftmost, left, left], views: ["$face {the|the|the|these|both|the <N>|the row of|the set of|the wall with the} <T>"]}
  rightmost: {adj: [right, right, rightmost, "right most", "far right", "right hand"], pp: ["{on|on|on|to|at} {the|the|the|your} $right {|||side}", "{$farthest|most|all the way} {|to the|on the} right", "the {right|rightmost|right most} $of_them", "{first|1st} {from|on} the right", "on the right end {|of the row}", "right of the {other|others|other one}"], says: ["not the one on the left"], of: [rightmost, right], views: ["$face {the|the|the|these|both|the <N>|the row of|the set of|the wall with the} <T>"]}
  top left: {adj: ["{top|upper} left"], pp: ["{on|at|in} the {top|upper} left {||corner|side}"], views: ["$face the <T>"]}
  top right: {adj: ["{top|upper} right"], pp: ["{on|at|in} the {top|upper} right {||corner|side}"], views: ["$face the <T>"]}
  bottom left: {adj: ["{bottom|lower} left"], pp: ["{on|at|in} the {bottom|lower} left {||corner|side}"], views: ["$face the <T>"]}
  bottom right: {adj: ["{bottom|lower} right"], pp: ["{on|at|in} the {bottom|lower} right {||corner|side}"], views: ["$face the <T>"]}
  back left: {adj: ["{back|rear} left"], pp: ["{on|at|in} the {back|rear} left"], views: ["$face the <T>"]}
  back right: {adj: ["{back|rear} right"], pp: ["{on|at|in} the {back|rear} right"], views: ["$face the <T>"]}
  front left: {adj: ["front left"], pp: ["{on|at|in} the front left"], views: ["$face the <T>"]}
  front right: {adj: ["front right"], pp: ["{on|at|in} the front right"], views: ["$face the <T>"]}
  from left: {adj: ["<O> leftmost"], pp: ["{|the} <O> {|one|<t>} {from|from|from|on|to} the left"], views: ["$face {the|the <N>|the row of} <T>"]}
  from right: {adj: ["<O> rightmost"], pp: ["{|the} <O> {|one|<t>} {from|from|from|on|to} the right"], views: ["$face {the|the <N>|the row of} <T>"]}
  middle: {adj: [middle, middle, middle, center, "{centre|central|inner}"], pp: ["in the {middle|middle|center} {|||of the {row|three|group|others}|of the {|other} <T>}", "{|in} between {the other two|the others|two other <T>|the other <T>|the other two <T>}", "the {middle|center} $of_them"], of: [middle, center], views: ["$face {the|the <N>|the row of} <T>"]}
  end: {adj: ["{last|end|outer|outermost}"], pp: ["{at|on} the {|very|far} end {|of the {row|line}}", "last in {the row|line}"]}
  foremost: {adj: [front, "{frontmost|foremost}"], pp: ["{in|at the|in the} front {||row|of the {other|others}}", "$closest to {you|us|the viewer}"], views: ["$face the <T>"]}
  rearmost: {adj: [back, rear, far], pp: ["{in|at} the {back|rear} {||row}", "behind the {other|others|other one}", "$farthest {back|away|from you}"], views: ["$face the <T>"]}

  # From the robot
  your left: {pp: ["$just {on|on|to|at|off to} {your|your|your|my|the robot s} left {||side|hand side}", "{|to the} left of {you|the robot|me}"]}
  your right: {pp: ["$just {on|on|to|at|off to} {your|your|your|my|the robot s} right {||side|hand side}", "{|to the} right of {you|the robot|me}"]}
  ahead: {pp: ["$just {in front of|in front of|ahead of|before} {you|you|the robot|me|us}", "{straight|up|dead} ahead"], verb: ["you are {facing|looking at}"]}
  astern: {pp: ["$just {behind|behind|in back of} {you|you|the robot|me|us}", "{at|to} your {back|rear}"]}
  nearest: {adj: [nearest, nearest, closest, closest, "{nearby|closer|nearer}"], pp: ["{$closest to|next to|near|beside|close to} {you|you|the robot|me|us|here}"]}
  remotest: {adj: [farthest, furthest, "{most distant|far|distant}"], pp: ["{$farthest|far} {|away} from {you|you|the robot|me|us|here}", "$farthest away"]}

  # With an anchor
  closest: {pp: ["$put $closest to <A>", "$closest to <A>", "$closest to <A>", "{nearest|closest} <A>", "{near|near|close to|next to|by|beside|toward|towards} <A>", "{near|close to|next to} <A>", "the $closest {|one|<t>} to <A>", "on the {side|end|side of the table|end of the table|wall} {$closest to|near|with|of the room with|by} <A>", "on the same side {|of the room} as <A>"], split: ["$closest", "to <A>"]}
  farthest: {pp: ["$put $farthest {||away} from <A>", "$farthest {||away} from <A>", "{far|far away|away|a long way|most distant} from <A>", "{far|far away} from <A>", "the $farthest {|one|<t>} {|away} from <A>", "$farthest to <A>", "{on|at} the {opposite|other|far} {side|end} {|of the room} {from|of|to} <A>", "not {near|close to|$closest to|by|next to} <A>"], split: ["$farthest", "{|away} from <A>"], says: ["not the {one|<t>} {$closest to|near|by} <A>"]}
  second closest: {pp: ["{|the} {second|2nd|next} {closest|nearest} {|one} to <A>", "{|the} {second|2nd} {|one|<t>} {|away} from <A>"], split: ["{second|2nd} {|closest}", "{from|to} <A>"]}
  second farthest: {pp: ["{|the} {second|2nd} {farthest|furthest} {|one} from <A>"]}
  next to: {pp: ["$put $just $by <A>", "$put $by <A>", "$by <A>"], has: ["<A> $just {next to|beside|by|near|close to|adjacent to} $it", "<A> {nearby|at its side|on one side|alongside}"], verb: ["{touches|adjoins|borders|sits beside|stands by|leans against} <A>"], says: ["<A> is $just {next to|beside|by|near} $it", "{next to|beside|near} it {is|there is|sits} <A>"], about: ["{there is|} <A> {|is|sits} {next to|beside|by}"]}
  near: {pp: ["$put {near|near|close to|by|around|not far from|in the vicinity of|a few feet from|in the area with|near to} <A>"], has: ["<A> {near|close to} $it", "<A> {nearby|close by}"]}
  not near: {pp: ["$not {next to|near|by|beside|close to|touching|against|in front of} <A>", "away from <A>"], verb: ["{isn t|is not} {next to|near|by|beside} <A>", "{does not|doesn t} have <A> {next to|near|beside} it"], says: ["not the {one|<t>} {|that is} $by <A>"], bare: ["{without|with no} <A> {next to|near|beside|by} it"]}
  "on": {pp: ["$put $atop <A>", "$atop <A>", "{lying|laying|sitting|resting|stacked|left|hanging|draped} on <A>", "{from|from|off|off of|on|on|on|on} <A>"], verb: ["{sits|rests|lies|stands} on {|top of} <A>"], says: ["<A> is {under|underneath|holding|supporting} $it"]}
  not on: {pp: ["not {on|on top of|sitting on} <A>"], verb: ["{isn t|is not} on <A>"], says: ["not the {one|<t>} {|that is} on <A>"]}
  inside: {pp: ["$put {in|in|inside|inside of|within|on} <A>", "{stored|built|set|tucked} {in|into} <A>", "{from|out of|in|in} <A>"]}
  carrying: {has: ["<A> {||sitting|lying|resting|placed} {on|on|on top of} $it", "<A> on top", "<A>", "<A> in it"], pp: ["{holding|supporting|supporting|carrying|under|underneath|below|beneath|topped with|containing} <A>"], verb: ["{holds|supports|contains|carries} <A>", "<A> is {|sitting} on"], says: ["<A> is {|sitting} {on|on top of} $it", "{on|on top of} it {is|there is|sits|are} <A>"], about: ["there is <A> {|sitting} {on|on top of}", "<A> {is|sits} {on|on top of}"]}
  not carrying: {bare: ["{without|without|with no} <A> {||on it|on top|on top of it}"], verb: ["{does not|doesn t} have <A> {|on it|on top}"], says: ["not the {one|<t>} with <A> {|on it}"]}
  above: {pp: ["$hung $just $over <A>", "$over <A>", "$over <A>", "on top of <A>"], has: ["<A> $just {under|below|beneath|underneath} $it", "<A> {below|underneath}"], verb: ["hangs {over|above} <A>"], says: ["<A> is $just {under|below|beneath} $it", "{under|below|beneath} it {is|there is} <A>"], about: ["there is <A> {under|below}", "<A> is {under|below}"]}
  not above: {pp: ["$not {above|over} <A>"], says: ["not the {one|<t>} {above|over} <A>"]}
  under: {pp: ["$put $just $below <A>", "$below <A>"], has: ["<A> $hung $just {above|over} $it", "<A> {above|overhead}"], says: ["<A> {is|hangs} $just {above|over} $it", "{above|over} it {is|there is|hangs} <A>"], about: ["there is <A> {above|over}", "<A> {is|hangs} {above|over}"]}
  not under: {pp: ["$not {under|below|beneath|underneath} <A>"], says: ["not the {one|<t>} {under|below} <A>"], bare: ["{without|with no} <A> {above|over} it"]}
  between: {pp: ["$put {between|between|in between|in between|sandwiched between} <A> and <B>", "{between|in the {middle|center} of} <A> and <B>"], has: ["<A> on one side and <B> on the other"]}
  flanked: {pp: ["$put {between|in between|in the middle of|flanked by|surrounded by} <A>"], has: ["<A> on {either side|both sides|each side} {|of it}"]}
  across: {pp: ["$put $just {across from|across from|opposite|opposite of|opposite to|opposite from|across the room from|facing} <A>", "on the {wall|side} {opposite|across from|opposite of|facing} <A>", "on the opposite {wall|side} {from|of|to} <A>"], has: ["<A> {across from|opposite} it"], verb: ["faces <A>"]}
  same wall: {pp: ["{on|along|against} the same wall as <A>", "on the wall with <A>", "in {line|a row} with <A>"], verb: ["shares a wall with <A>"]}
  left of: {pp: ["$put $just {to the|to the|to the|on the|at the|} left {|||side|hand side} of <A>", "{to|on} the left {|side} of <A>", "left {to|from} <A>"], has: ["<A> $just {to|on|at} {its|the} right {||side}", "<A> {to|on} the right {|side} of $it"], says: ["<A> is $just {to|on} {its right|the right of $it|the right}", "{to|on} {its right|the right of it|the right|the right side|its right hand side} {is|there is|, there is|are} <A>"], about: ["there is <A> to the right of"], glances: ["$face {|the front of} <A>"]}
  right of: {pp: ["$put $just {to the|to the|to the|on the|at the} right {|||side|hand side} of <A>", "{to|on} the right {|side} of <A>", "right {of|of|from} <A>"], has: ["<A> $just {to|on|at} {its|the} left {||side}", "<A> {to|on} the left {|side} of $it"], says: ["<A> is $just {to|on} {its left|the left of $it|the left}", "{to|on} {its left|the left of it|the left|the left side|its left hand side} {is|there is|, there is|are} <A>"], about: ["there is <A> to the left of"], glances: ["$face {|the front of} <A>"]}
  left on: {pp: ["$put {on|at|in} the $left {side|side|end|corner|edge|half|arm|} of <A>"], glances: ["$face <A>"]}
  right on: {pp: ["$put {on|at|in} the $right {side|side|end|corner|edge|half|arm|} of <A>"], glances: ["$face <A>"]}
  middle of: {pp: ["$put {in|at|on} the {middle|center} of <A>", "centered on <A>"]}
  corner of: {pp: ["$put {at|on|in|near} {the|a|one} {corner|corner|end|edge} of <A>"]}
  same surface: {pp: ["on the same {table|desk|shelf|counter|surface} as <A>", "{along|together} with <A>"], verb: ["shares a {table|desk|surface} with <A>"]}
  head of: {pp: ["$put at the {head|end|far end|short side|foot} of <A>"]}
  in front of: {pp: ["$put $just {in front of|in front of|in front of|before|infront of|at the front of|in the front of} <A>"], has: ["<A> $just {behind|in back of} $it"], verb: ["{blocks|covers} <A>"], says: ["<A> is $just behind $it", "behind it {is|there is} <A>"], about: ["there is <A> behind"]}
  behind: {pp: ["$put $just {behind|behind|behind|in back of|at the back of|on the back of|on the wall behind} <A>"], has: ["<A> $just in front of $it", "<A> in front"], says: ["<A> is $just in front of $it", "in front of it {is|there is} <A>"], about: ["there is <A> in front of"]}
  facing: {pp: ["{facing|facing|turned toward|pointed at|facing towards|looking at} <A>"], verb: ["faces <A>"]}
  back to: {pp: ["{facing|turned} away from <A>"], has: ["its back {to|toward|towards|facing|against} <A>"]}
  at: {pp: ["$put {at|at|at|around|around|round|pushed into|pulled up to|tucked under|pushed under|under|with|in front of|behind} <A>"], verb: ["{belongs to|goes with} <A>"]}
  served by: {has: ["<A> {||at it|around it|in front of it|under it|pushed in}"], pp: ["{surrounded by|behind|in front of} <A>"]}
  count: {has: ["{||only|exactly|just} <A> {|||on it|around it|at it|next to it|by it}"], pp: ["{surrounded by|next to|near} <A>"]}
  view left: {views: ["$face <A>"], adj: [left, left, leftmost, "far left"], pp: ["{on|on|on|to|at} {the|the|your} $left {|||side}", "{on|to} {the|your} left", "{$farthest|closest} {|to the} left"]}
  view right: {views: ["$face <A>"], adj: [right, right, rightmost, "far right"], pp: ["{on|on|on|to|at} {the|the|your} $right {|||side}", "{on|to} {the|your} right", "{$farthest|closest} {|to the} right"]}
  away left: {views: ["$back_to <A>"], adj: [left], pp: ["{on|on|to} {the|your} $left {||side}"]}
  away right: {views: ["$back_to <A>"], adj: [right], pp: ["{on|on|to} {the|your} $right {||side}"]}
  view far: {views: ["$face <A>"], adj: [back, far], pp: ["{in|at} the back", "$farthest {from you|back}"]}
  view near: {views: ["$face <A>"], pp: ["{behind you|$closest to you|in the front}"]}
