# The answer to one description.
string FOUND=found
string AMBIGUOUS=ambiguous
string NOT_FOUND=not_found
# The description was refused, and `error` says why.
string INVALID=invalid

std_msgs/Header header
string text
string status
string error
# If ambiguous: what to ask the person.
string question
# Words of the description that could not be verified, such as "open" on an object list.
string[] unchecked
# Best first, without their clouds: one if found, the rivals if ambiguous.
Object[] matches
