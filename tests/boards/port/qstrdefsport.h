// Strings that are not identifiers, which the build cannot derive from their MP_QSTR_ names.
Q(/lib)
Q(/flash)
Q(/flash/lib)
