# The answer to one utterance.
string FOUND=found
string AMBIGUOUS=ambiguous
string NOT_FOUND=not_found
# The description was refused, and `error` says why.
string INVALID=invalid

# Reasons for NOT_FOUND.
string NO_SUCH_OBJECT=no_such_object
# There is such a thing, but the rest of the description is false of it.
string DOES_NOT_FIT=does_not_fit
# A prohibition, a remark, a greeting or a motion command.
string NO_REQUEST=no_request

std_msgs/Header header
string text
string status
string error
# If the answer or its destination is ambiguous: what to ask the person.
string question
# Words of the description that could not be verified, such as "open" on an object list.
string[] unchecked
# Best first, without their clouds: one if found, the rivals if ambiguous.
Object[] matches
string reason
# The matches are all that were meant, as by "water the plants".
bool plural
# Its status is empty if none was named.
Destination destination
# Where to stand to face the object. If there is no such place, `no_goal` says why.
geometry_msgs/PoseStamped goal
string no_goal
