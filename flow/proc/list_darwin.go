package proc

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB among a process's states.
const zombie = 5

// processes lists this user's live processes that started no earlier than since.
func processes(_ int, since time.Time) []process {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	var all []process
	for i := range table {
		entry := &table[i]
		born := time.Unix(entry.Proc.P_starttime.Unix())
		if entry.Proc.P_stat == zombie || born.Before(since.Add(-time.Second)) {
			continue
		}
		pid := int(entry.Proc.P_pid)
		session, _ := unix.Getsid(pid)
		argsAndEnviron, _ := unix.SysctlRaw("kern.procargs2", pid)
		all = append(all, process{
			identity: identity{pid, born.UnixMicro()},
			parent:   int(entry.Eproc.Ppid),
			session:  session,
			marks:    marksIn(argsAndEnviron),
		})
	}
	return all
}

// cpuTime asks ps, as the process table has no CPU times and libproc needs cgo.
func cpuTime(all []process) (total time.Duration) {
	pids := make([]string, len(all))
	for i, p := range all {
		pids[i] = strconv.Itoa(p.pid)
	}
	out, _ := exec.Command("/bin/ps", "-S", "-o", "time=", "-p", strings.Join(pids, ",")).Output()
	for minutesAndSeconds := range strings.FieldsSeq(string(out)) {
		used, _ := time.ParseDuration(strings.Replace(minutesAndSeconds, ":", "m", 1) + "s")
		total += used
	}
	return total
}
