"""Drawing the panels beside and under the grid."""
