#!/bin/sh
# The stand-in agent. It speaks as the program that it is named after, takes $DELAY
# seconds a call, and as a builder first runs $NOISE. The benchmark leaves its
# answers in $HOME/answers.
case $1 in
--version) echo 99.0.0; exit ;;
auth | login) exit ;;
esac

kind=${0##*/}
cat >/dev/null
[ -z "$DELAY" ] || sleep "$DELAY"

say() {
	case $kind in
	claude) printf '{"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}\n{"type":"result","is_error":false,"result":"%s"}\n' "$1" "$1" ;;
	*) printf '%s\n' "$1" ;;
	esac
}

case $FLOWGATE_ROLE in
explorer) printf '## Executive Summary\n\nA small project.\n' >"$FLOWGATE_OUTPUT" ;;
researcher) printf '## External Research\n\nNothing new.\n' >"$FLOWGATE_OUTPUT" ;;
product-manager) printf '# Requirements\n\n- FR-1: it writes files\n- AC-1.1: the files are there\n' >"$FLOWGATE_OUTPUT" ;;
architect) printf '# Design\n\n## Files\n\nOne a task, for FR-1.\n' >"$FLOWGATE_OUTPUT" ;;
planner) cp "$HOME/answers/planner" "$FLOWGATE_OUTPUT" ;;
evaluator) say VERIFICATION_PASS ;;
reviewer) say REVIEW_PASS ;;
builder)
	eval "$NOISE"
	if [ -f "$HOME/answers/$FLOWGATE_TASK" ]; then . "$HOME/answers/$FLOWGATE_TASK"; else echo more >>more.txt; fi
	say TASK_COMPLETE
	;;
*) say 'Nothing to add.' ;;
esac
