FILL = "."
