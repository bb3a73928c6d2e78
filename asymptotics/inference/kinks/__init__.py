"""Is a bend in the data real?"""
