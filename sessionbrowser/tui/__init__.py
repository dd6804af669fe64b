"""The browser. Each of these imports only those below it:

app                                                 starts everything, and opens screens by message
dialogs/                                            one file for each
sessions/ transcript/ diff/ compare/ board/ …       one folder for each screen
conversation/                                       messages as text, for the transcript and the preview
widgets/                                            parts that several screens use
shell/                                              the host, keys, themes and background work
"""
