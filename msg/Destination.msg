# The second object of a command, such as the fridge in "put the apple in the fridge". The fields are Grounding's.
string status
string reason
string[] unchecked
Object[] matches
