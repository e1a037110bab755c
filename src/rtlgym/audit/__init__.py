"""The audit: can a problem's verdict be trusted as a reward?"""
