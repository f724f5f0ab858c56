"""Claims on a short message, which is no letter but an instruction, or an answer to what the last reply asked.

"Make it urgent, due next Friday" and "Ines Ruiz" give a model too little to go on. They are read clause by clause.
"""
