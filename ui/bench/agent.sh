#!/bin/sh
# The stand-in agent of every contestant. It speaks as the program that it is named
# after, takes $DELAY seconds a call, and as a builder first runs $NOISE.
case $1 in
--version) echo 2.0.0; exit ;;
auth | login) exit ;;
esac

kind=${0##*/}
if [ -n "$FLOWGATE_ROLE" ]; then
	cat >/dev/null
	signal=TASK_COMPLETE
else # ralph-tui names the task only in its prompt.
	FLOWGATE_ROLE=builder FLOWGATE_TASK=$(sed -n 's/^## Your Task: \([^ ]*\).*/\1/p')
	signal='<promise>COMPLETE</promise>'
fi
[ -z "$DELAY" ] || sleep "$DELAY"

say() {
	case $kind in
	claude) printf '{"type":"result","is_error":false,"result":"%s"}\n' "$1" ;;
	codex) printf '{"type":"item.completed","item":{"type":"agent_message","text":"%s"}}\n{"type":"turn.completed"}\n' "$1" ;;
	*) printf '%b\n' "$1" ;;
	esac
}

case $FLOWGATE_ROLE in
explorer) printf '## Executive Summary\n\nA small project.\n' >"$FLOWGATE_OUTPUT" ;;
researcher) printf '## External Research\n\nNothing new.\n' >"$FLOWGATE_OUTPUT" ;;
product-manager) printf '# Requirements\n\n- FR-1: it writes files\n- AC-1.1: the files are there\n' >"$FLOWGATE_OUTPUT" ;;
architect) printf '# Design\n\n## Files\n\nOne a task, for FR-1.\n' >"$FLOWGATE_OUTPUT" ;;
planner) cat PLAN.md >"$FLOWGATE_OUTPUT" ;;
evaluator) say VERIFICATION_PASS ;;
reviewer) say REVIEW_PASS ;;
curator) say 'Nothing to keep.' ;;
builder)
	: >"$HOME/started/$FLOWGATE_TASK"
	eval "$NOISE"
	echo "$FLOWGATE_TASK" >"$FLOWGATE_TASK.txt"
	say "LEARNING: task $FLOWGATE_TASK keeps its file at the top of the repository\\n$signal"
	;;
esac
