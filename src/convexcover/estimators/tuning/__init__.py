"""How `SubclassClassifierCV` chooses its settings."""
