# Names of classes that English does not count in the usual way. "A" goes before none of them.
same_in_plural: [clothing, furniture, luggage]
uncountable: [cutlery, food, paper]
