"""What the models share: their parameters, their starts, and the steps of a fit."""
