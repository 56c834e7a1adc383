"""From what a person says to an answer that a robot can act on."""
