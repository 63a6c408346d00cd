"""The default method: colour distance holds the object through changes of light; colour masks it and finds it again."""
