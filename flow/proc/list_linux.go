package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// pidLap is less than the time that the kernel needs to hand out every pid once.
	pidLap = 2 * time.Second
	// clockTick is the unit of CPU time in /proc on every architecture.
	clockTick = 10 * time.Millisecond
	// kernelThread is PF_KTHREAD among a process's flags.
	kernelThread = 0x200000
)

// processes lists at least the live processes that are no older than first, which
// started at since. Pids rise, so a short call reads only its own few.
func processes(first int, since time.Time) []process {
	var all []process
	seen := map[int]bool{}
	// One that died while we looked may have forked first, as a daemon does.
	for round, again := 0, true; again && round < 4; round++ {
		again = false
		if time.Since(since) > pidLap || lastPid() < first {
			first = 0
		}
		for _, pid := range pids() {
			if pid < first || seen[pid] {
				continue
			}
			seen[pid] = true
			if p, alive := inspect(pid); alive {
				all = append(all, p)
			} else {
				again = true
			}
		}
	}
	return all
}

func lastPid() int {
	load, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}

func pids() []int {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	var all []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			all = append(all, pid)
		}
	}
	return all
}

func inspect(pid int) (p process, alive bool) {
	dir := "/proc/" + strconv.Itoa(pid)
	for try := 0; ; try++ {
		environ, hidden := os.ReadFile(dir + "/environ")
		s := readStat(dir)
		if len(s) < 22 || s[2] == "Z" || s[2] == "X" {
			return process{}, false
		}
		// The environment reads as empty in the middle of an exec.
		blank := len(environ) == 0 && hidden == nil && s.field(9)&kernelThread == 0
		if blank && try < 50 && (try == 0 || s.inExec()) {
			time.Sleep(time.Duration(try) * 100 * time.Microsecond)
			continue
		}
		return process{
			identity: identity{pid, s.field(22)},
			parent:   int(s.field(4)),
			session:  int(s.field(6)),
			marks:    marksIn(environ),
		}, true
	}
}

// stat is the fields of /proc/PID/stat, with the first two left blank.
type stat []string

func readStat(dir string) stat {
	text, _ := os.ReadFile(dir + "/stat")
	afterName := text[bytes.LastIndexByte(text, ')')+1:]
	return append(stat{"", ""}, strings.Fields(string(afterName))...)
}

// field returns the number that proc(5) lists as field n.
func (s stat) field(n int) int64 {
	if n > len(s) {
		return 0
	}
	value, _ := strconv.ParseInt(s[n-1], 10, 64)
	return value
}

// inExec reports whether a process whose environment read as empty may yet have
// one: its code is not mapped yet, or its environment has appeared since.
func (s stat) inExec() bool {
	startCode, envStart, envEnd := s.field(26), s.field(50), s.field(51)
	return startCode == 0 || envEnd > envStart
}

// cpuTime includes that of the children that the processes have waited for.
func cpuTime(all []process) (total time.Duration) {
	for _, p := range all {
		s := readStat("/proc/" + strconv.Itoa(p.pid))
		total += time.Duration(s.field(14)+s.field(15)+s.field(16)+s.field(17)) * clockTick
	}
	return total
}
