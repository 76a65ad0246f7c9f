#!/bin/sh
# A scripted agent for every role. Files in $WORK steer its builder:
#   hold    a FIFO: task 1.1 writes to it, then waits for a word on the FIFO go
#   stuck   its text is the builder's whole answer
role=$FLOWGATE_ROLE
cat >"$WORK/prompt.$role"
echo "$role $FLOWGATE_TASK" >>"$WORK/calls"
write() { printf '%s\n' "$@" >"$FLOWGATE_OUTPUT"; }
if grep -q '^## The question' "$WORK/prompt.$role"; then exec echo "Because the $role said so."; fi

case $role in
explorer | researcher) write '## Executive Summary' 'Nothing greets anyone yet.' ;;
product-manager) write '# Requirements' '## US-1: Greet' '- AC-1.1: it says hello' ;;
architect)
	write '# Design' '## Overview' 'One file a greeting.'
	if grep -q 'Mention French' "$WORK/prompt.$role"; then echo 'French too.' >>"$FLOWGATE_OUTPUT"; fi
	;;
planner) [ -n "$FLOWGATE_TASK" ] || cp "$WORK/plan.md" "$FLOWGATE_OUTPUT" ;;
triager)
	write '# Epic: shop' '## Specs' '### 1. catalogue' '**Goal:** List the products.' '**Depends on:** none' \
		'### 2. cart' '**Goal:** Hold products.' '**Depends on:** catalogue'
	;;
builder)
	if [ -f "$WORK/stuck" ]; then exec cat "$WORK/stuck"; fi
	if [ -p "$WORK/hold" ] && [ "$FLOWGATE_TASK" = 1.1 ]; then
		echo building >"$WORK/hold"
		read -r _ <"$WORK/go"
	fi
	echo hello >"$FLOWGATE_TASK.txt"
	echo TASK_COMPLETE
	;;
evaluator) echo VERIFICATION_PASS ;;
reviewer) [ -f "$WORK/silent" ] || echo REVIEW_PASS ;;
esac
