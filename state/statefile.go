package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// File is .curdx-state.json, in CurdX Flow's terms. It is written for other
// tools, and read only to adopt a spec that has no journal.
type File struct {
	Source              string              `json:"source"`
	Name                string              `json:"name"`
	BasePath            string              `json:"basePath"`
	Phase               string              `json:"phase"`
	TaskIndex           int                 `json:"taskIndex"`
	TotalTasks          int                 `json:"totalTasks"`
	TaskIteration       int                 `json:"taskIteration"`
	MaxTaskIterations   int                 `json:"maxTaskIterations"`
	GlobalIteration     int                 `json:"globalIteration"`
	MaxGlobalIterations int                 `json:"maxGlobalIterations"`
	CommitSpec          bool                `json:"commitSpec"`
	QuickMode           bool                `json:"quickMode"`
	Granularity         string              `json:"granularity,omitzero"`
	DiscoveredSkills    []fileSkill         `json:"discoveredSkills,omitzero"`
	FixTaskMap          map[string]fileFix  `json:"fixTaskMap"`
	ModificationMap     map[string]fileAdds `json:"modificationMap"`
	NativeTaskMap       struct{}            `json:"nativeTaskMap"`
	AwaitingApproval    bool                `json:"awaitingApproval"`
	Completed           bool                `json:"completed"`
}

// FilePhaseRun is the state file's name for PhaseRun.
const FilePhaseRun = "execution"

type fileSkill struct {
	Name      string `json:"name"`
	MatchedAt string `json:"matchedAt"`
	Invoked   bool   `json:"invoked"`
}

type fileFix struct {
	Attempts   int      `json:"attempts"`
	FixTaskIDs []string `json:"fixTaskIds"`
	LastError  string   `json:"lastError"`
}

type fileAdds struct {
	SubTaskIDs []string `json:"subTaskIds"`
}

// File returns what the state file says of s.
func (s *State) File() File {
	f := File{
		Source: "spec", Name: s.Spec.Name, BasePath: "./" + s.Spec.Dir, Phase: string(s.Phase()),
		TaskIndex: len(s.Cards), TotalTasks: len(s.Cards), TaskIteration: 1, MaxTaskIterations: Retries,
		GlobalIteration: s.Spent.Calls, MaxGlobalIterations: s.Budget.Calls,
		CommitSpec: s.Spec.CommitSpec, QuickMode: s.Spec.Quick, Granularity: s.Spec.TasksSize,
		FixTaskMap: map[string]fileFix{}, ModificationMap: map[string]fileAdds{},
		AwaitingApproval: s.OpenGate() != nil || s.OpenProposal() != nil, Completed: s.Finished(),
	}
	switch s.Phase() {
	case PhaseInterview:
		f.Phase = string(PhaseResearch)
	case PhaseRun:
		f.Phase = FilePhaseRun
	default:
	}
	for _, skill := range s.Skills {
		f.DiscoveredSkills = append(f.DiscoveredSkills, fileSkill{skill.Name, skill.Pass, skill.Used})
	}
	if i := slices.IndexFunc(s.Cards, func(c *Card) bool { return !c.Settled() }); i >= 0 {
		f.TaskIndex, f.TaskIteration = i, s.Cards[i].Retries+1
	}
	for _, card := range s.Cards {
		for _, fix := range card.Fixes {
			ids := f.FixTaskMap[card.Key].FixTaskIDs
			ids = append(ids, fix.ID)
			f.FixTaskMap[card.Key] = fileFix{len(ids), ids, fix.Failure.Summary}
		}
		if len(card.Subs) > 0 {
			f.ModificationMap[card.Key] = fileAdds{card.Subs}
		}
	}
	return f
}

// Over returns f merged into an earlier file, whose other fields stay at every
// depth. It fails if that file is not a JSON object.
func (f File) Over(earlier []byte) ([]byte, error) {
	ours, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	theirs, ok := object(earlier)
	if !ok && len(earlier) > 0 {
		return nil, errors.New("it is not a JSON object")
	}
	// The earlier file's source is kept. So is its progress, until this spec has tasks of its own.
	maps.DeleteFunc(theirs, func(key string, _ json.RawMessage) bool {
		return key != "source" && (f.TotalTasks > 0 || !slices.Contains([]string{"taskIndex", "totalTasks", "taskIteration"}, key))
	})
	if len(theirs) > 0 {
		kept, _ := json.Marshal(theirs) // every value was decoded from JSON
		ours = merge(ours, kept)
	}
	var out bytes.Buffer
	err = json.Indent(&out, merge(earlier, ours), "", "  ")
	return append(out.Bytes(), '\n'), err
}

func merge(under, over json.RawMessage) json.RawMessage {
	merged, isObject := object(under)
	fields, alsoObject := object(over)
	if !isObject || !alsoObject {
		return over
	}
	for key, value := range fields {
		merged[key] = merge(merged[key], value)
	}
	out, _ := json.Marshal(merged) // every value was decoded from JSON
	return out
}

func object(data []byte) (fields map[string]json.RawMessage, ok bool) {
	err := json.Unmarshal(data, &fields)
	return fields, err == nil && fields != nil
}

// Drift lists the ways in which a state file departs from the schema.
func Drift(data []byte) []string {
	fields, ok := object(data)
	if !ok {
		return []string{"it is not a JSON object"}
	}
	var drift []string
	var f File
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		one, _ := json.Marshal(map[string]json.RawMessage{key: fields[key]})
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(one, &f)); ok {
			drift = append(drift, fmt.Sprintf("%s holds an unexpected %s", wrong.Field, wrong.Value))
		}
	}
	for _, key := range []string{"name", "basePath", "phase", "taskIndex", "totalTasks"} {
		if fields[key] == nil {
			drift = append(drift, key+" is missing")
		}
	}
	if !slices.Contains([]string{"", "research", "requirements", "design", "tasks", "execution"}, f.Phase) {
		drift = append(drift, fmt.Sprintf("phase %q is unknown", f.Phase))
	}
	if f.TaskIndex > f.TotalTasks {
		drift = append(drift, "taskIndex is past totalTasks")
	}
	return drift
}
