"""The page about one twin. It is handed on with the twin, so it shows nothing rare that is real."""
