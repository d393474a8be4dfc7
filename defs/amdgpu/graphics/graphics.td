// Images, typed buffers, exports and interpolation.
