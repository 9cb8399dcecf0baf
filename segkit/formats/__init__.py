"""Reading and writing feature, label and annotation files. Other tools' time conventions stop here."""
