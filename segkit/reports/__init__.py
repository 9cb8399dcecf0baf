"""Tables, pictures and pages. Users' text stays text in each."""
