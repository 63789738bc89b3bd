"""DrawingML, which Word, Excel and PowerPoint share: charts, SmartArt and the text of shapes."""
