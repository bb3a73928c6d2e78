"""How many hidden nodes do the data support?"""
