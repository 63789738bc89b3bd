"""Finding causal relations in text (Iida et al., section 3.2)."""
