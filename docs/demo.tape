# The README's recording and the walkthrough's stills: `make recording`.
#
# Every key waits for the screen that it is meant for, so a slow machine records
# the same story. A Sleep is only time to read, and Hide cuts a wait out.

Output docs/demo.gif
Require flowgate

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 15
Set LetterSpacing 0
Set Width 1130
Set Height 640
Set Padding 12
Set Theme "Catppuccin Mocha"
Set CursorBlink false
Set Framerate 10
Set TypingSpeed 30ms
Set WaitTimeout 120s

Env COLORTERM "truecolor"

# The interview. The first frame is what a paused GIF shows, so it is not a bare prompt.
Hide
Type "flowgate demo" Enter
Wait+Screen /What problem does this solve/
Show
Sleep 1.5s
Type "I add up my hours with a calculator before every invoice" Enter
Wait+Screen /question 2 of/
Sleep 900ms
Enter
Wait+Screen /question 3 of/
Sleep 500ms
Enter
Wait+Screen /question 4 of/
Sleep 500ms
Enter
Wait+Screen /question 5 of/
Sleep 500ms
Enter
Wait+Screen /What should such an entry mean/
Sleep 2.2s
Enter
Hide
Wait+Screen /How should the report be built/
Show
Sleep 2s
Enter
Wait+Screen /Is that all/
Sleep 600ms
Enter

# Research and requirements.
Hide
Wait+Screen /(?s)research\.md.*a approve/
Show
Sleep 1.5s
Type "a"
Hide
Wait+Screen /(?s)# Requirements.*a approve/
Show
Sleep 1.5s
Type "a"

# The design, with a question, a comment and its revision.
Hide
Wait+Screen /(?s)# Design.*a approve/
Show
Sleep 800ms
Down@100ms 12
Type "@"
Wait+Screen /Ask about line/
Type "Why not one awk program?" Enter
Wait+Screen /tested alone\./
Sleep 2s
Type "c"
Wait+Screen /Comment on line/
Type "Could the total come first?"
Sleep 500ms
Enter
Wait+Screen /r revise \(1\)/
Sleep 600ms
Screenshot docs/images/gate.png
Sleep 800ms
Type "r"
Wait+Screen /1 open comment/
Sleep 700ms
Enter
Hide
Wait+Screen /(?s)revision 2.*a approve/
Show
Sleep 2s
Type "a"

# The tasks gate.
Hide
Wait+Screen /Commands that will run/
Show
Sleep 1s
Screenshot docs/images/tasks-gate.png
Sleep 2.5s
Type "a"

# The run: 1.2 says that it is done, its check is red, and a fix makes it green.
Wait+Screen /fix 1.3/
Wait+Screen /Only 08 and 09 fail/
Sleep 300ms
Screenshot docs/images/run.png
Wait+Screen /fixing round 1/
Sleep 2s
Hide
Wait+Screen /is complete/
Show
Sleep 4s

# The proof of 1.2, with both attempts.
Hide
Escape
Wait+Screen /The run has ended/
Type "gjjj"
Wait+Screen /╭ 1\.2 Measure/
Left 2
Wait+Screen /red check after/
Show
Sleep 5s

# The changes: a comment on one line becomes a commit.
Type "c"
Wait+Screen /Try it/
Sleep 2s
Type "c"
Sleep 2s
Enter
Wait+Screen /request changes/
Type "r"
Wait+Screen /a approve/
Sleep 2.5s
Type "a"
Wait+Screen /landed as/
Sleep 4s
Hide
Type "q"
Wait
