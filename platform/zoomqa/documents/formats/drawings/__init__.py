"""DrawingML, which Word, Excel and PowerPoint share: charts, SmartArt and the text of shapes.

Elements are matched by their local names, as a Strict file differs only in its namespaces.
"""
