"""The paper's figures and claims, drawn and measured again. Each part is one module."""
