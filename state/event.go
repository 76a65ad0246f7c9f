package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	fastjson "github.com/segmentio/encoding/json"
)

// Event is one numbered thing that happened.
type Event struct {
	Seq  int
	At   time.Time
	Body Body
}

// Now is the present, as the journal keeps times.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Body is what happened: a pointer to one of this package's event types.
type Body interface {
	apply(s *State, at time.Time) error
}

// bodies names every event. The names are stored in journals: never change one.
var bodies = map[string]Body{
	"spec_started":        (*SpecStarted)(nil),
	"configured":          (*Configured)(nil),
	"coordinator_started": (*CoordinatorStarted)(nil),
	"coordinator_exited":  (*CoordinatorExited)(nil),
	"woke":                (*BecameBusy)(nil),
	"rested":              (*BecameIdle)(nil),
	"paused":              (*Paused)(nil),
	"resumed":             (*Resumed)(nil),
	"budget_set":          (*BudgetSet)(nil),
	"viewer_joined":       (*ViewerJoined)(nil),
	"viewer_left":         (*ViewerLeft)(nil),
	"noticed":             (*Noticed)(nil),

	"intent_set":           (*IntentSet)(nil),
	"asked":                (*Asked)(nil),
	"answered":             (*Answered)(nil),
	"interviewer_answered": (*InterviewerAnswered)(nil),
	"interview_shortened":  (*InterviewShortened)(nil),
	"interview_ended":      (*InterviewEnded)(nil),
	"skills_matched":       (*SkillsMatched)(nil),
	"reality_checked":      (*RealityChecked)(nil),
	"topics_chosen":        (*TopicsChosen)(nil),
	"topic_researched":     (*TopicResearched)(nil),
	"size_chosen":          (*SizeChosen)(nil),
	"drafted_ahead":        (*DraftedAhead)(nil),
	"inquiry_made":         (*InquiryMade)(nil),
	"inquiry_answered":     (*InquiryAnswered)(nil),

	"revision_requested":   (*RevisionRequested)(nil),
	"document_written":     (*DocumentWritten)(nil),
	"writer_failed":        (*WriterFailed)(nil),
	"plan_completed":       (*PlanCompleted)(nil),
	"gate_opened":          (*GateOpened)(nil),
	"commented":            (*Commented)(nil),
	"comment_withdrawn":    (*CommentWithdrawn)(nil),
	"document_seen":        (*DocumentSeen)(nil),
	"opinion_requested":    (*OpinionRequested)(nil),
	"opinion_given":        (*OpinionGiven)(nil),
	"command_tried":        (*CommandTried)(nil),
	"document_approved":    (*DocumentApproved)(nil),
	"gate_reopened":        (*GateReopened)(nil),
	"gates_waived":         (*GatesWaived)(nil),
	"plan_accepted":        (*PlanAccepted)(nil),
	"baseline_taken":       (*BaselineTaken)(nil),
	"spec_committed":       (*SpecCommitted)(nil),
	"call_started":         (*CallStarted)(nil),
	"call_spoke":           (*CallOutput)(nil),
	"call_spent":           (*CallSpent)(nil),
	"call_ended":           (*CallEnded)(nil),
	"rate_limited":         (*RateLimited)(nil),
	"task_added":           (*TaskAdded)(nil),
	"card_taken":           (*CardTaken)(nil),
	"card_released":        (*CardReleased)(nil),
	"card_drafted":         (*CardDrafted)(nil),
	"card_accepted":        (*CardAccepted)(nil),
	"card_dispatched":      (*CardDispatched)(nil),
	"card_saved":           (*CardSaved)(nil),
	"card_built":           (*CardBuilt)(nil),
	"card_checked":         (*CardChecked)(nil),
	"card_evaluated":       (*CardEvaluated)(nil),
	"card_waited":          (*CardWaited)(nil),
	"landing_started":      (*LandingStarted)(nil),
	"card_landed":          (*CardLanded)(nil),
	"card_conflicted":      (*CardConflicted)(nil),
	"card_failed":          (*CardFailed)(nil),
	"card_requeued":        (*CardRequeued)(nil),
	"card_postponed":       (*CardPostponed)(nil),
	"card_escalated":       (*CardEscalated)(nil),
	"card_split":           (*CardSplit)(nil),
	"card_blocked":         (*CardBlocked)(nil),
	"card_retried":         (*CardRetried)(nil),
	"card_mended":          (*CardFixedByHand)(nil),
	"card_skipped":         (*CardSkipped)(nil),
	"card_undone":          (*CardReverted)(nil),
	"card_reopened":        (*CardReopened)(nil),
	"card_handed_over":     (*CardHandedOver)(nil),
	"card_done_by_person":  (*CardDoneByPerson)(nil),
	"skip_chosen":          (*SkipChosen)(nil),
	"card_noted":           (*CardNoted)(nil),
	"review_started":       (*ReviewStarted)(nil),
	"review_round_started": (*RoundStarted)(nil),
	"review_round_ended":   (*RoundEnded)(nil),
	"experience_captured":  (*ExperienceCaptured)(nil),
	"pushed":               (*Pushed)(nil),
	"change_requested":     (*ChangeRequested)(nil),
	"changes_submitted":    (*ChangesSubmitted)(nil),
	"changes_withdrawn":    (*ChangesWithdrawn)(nil),
	"changes_unplanned":    (*ChangesUnplanned)(nil),
	"changes_proposed":     (*ChangesProposed)(nil),
	"changes_returned":     (*ChangesReturned)(nil),
	"changes_approved":     (*ChangesApproved)(nil),
	"amendments_written":   (*AmendmentsWritten)(nil),
	"file_seen":            (*FileSeen)(nil),
	"lane_preparing":       (*LanePreparing)(nil),
	"final_proof_started":  (*FinalProofStarted)(nil),
	"final_proof_ended":    (*FinalProofEnded)(nil),
	"branch_moved":         (*BranchMoved)(nil),
	"follow_started":       (*FollowStarted)(nil),
	"follow_delayed":       (*FollowDelayed)(nil),
	"follow_round_started": (*FollowRoundStarted)(nil),
	"follow_ended":         (*FollowEnded)(nil),
	"pull_found":           (*PullFound)(nil),
	"pull_observed":        (*PullObserved)(nil),
	"pull_replied":         (*PullReplied)(nil),
	"pull_passed":          (*PullPassed)(nil),
	"checks_rerun":         (*ChecksRerun)(nil),
	"merge_requested":      (*MergeRequested)(nil),
	"merged":               (*Merged)(nil),
	"delivery_done":        (*DeliveryDone)(nil),
	"branch_rewritten":     (*BranchRewritten)(nil),
}

var names = sync.OnceValue(func() map[reflect.Type]string {
	byType := make(map[reflect.Type]string, len(bodies))
	for name, body := range bodies {
		byType[reflect.TypeOf(body)] = name
	}
	return byType
})

// Type is the event's name in the journal and in --json output.
func (e Event) Type() string { return names()[reflect.TypeOf(e.Body)] }

type head struct {
	Seq  int       `json:"seq"`
	At   time.Time `json:"at"`
	Type string    `json:"type"`
}

// MarshalJSON writes {"seq", "at", "type", "data"}, in that order.
func (e Event) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		head
		Data Body `json:"data"`
	}{head{e.Seq, e.At, e.Type()}, e.Body})
}

// UnmarshalJSON reads what MarshalJSON wrote. The data comes last, so it is
// decoded once, straight into the type that the head names. A long run's journal
// would take encoding/json several times as long.
func (e *Event) UnmarshalJSON(line []byte) error {
	front, data, found := bytes.Cut(line, []byte(`,"data":`))
	data, closed := bytes.CutSuffix(data, []byte("}"))
	if !found || !closed {
		return errors.New("not an event")
	}
	var h head
	if err := fastjson.Unmarshal(append(slices.Clip(front), '}'), &h); err != nil {
		return err
	}
	known, ok := bodies[h.Type]
	if !ok {
		return fmt.Errorf("unknown event %q", h.Type)
	}
	*e = Event{h.Seq, h.At, reflect.New(reflect.TypeOf(known).Elem()).Interface().(Body)}
	return fastjson.Unmarshal(data, e.Body)
}
