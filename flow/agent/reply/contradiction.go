package reply

import (
	"slices"
	"strings"
	"unicode"

	"flowgate/spec/doc"
)

// admissions has one group for each way of saying that the work isn't done.
var admissions = doc.Pattern(`(?i)` + strings.Join([]string{
	`(\b(?:requir(?:es?|ed|ing)|needs?) (?:an? |some |further )?manual(?:ly)?\b|需要(?:手动|手工))`,
	`(\b(?:can ?not|can[’']t|could not|couldn[’']t) be automated\b|无法自动化)`,
	`(\b(?:could not|couldn[’']t|cannot|can[’']t|unable to|not able to) (?:be |fully )?completed?\b|(?:无法|未能)完成)`,
	`(\b(?:need(?:s|ed|ing)?|requires?) (?:an? )?human\b|需要人工)`,
	`(\bmanual interventions?\b|(?:人工|手动)(?:干预|介入))`,
}, "|"))

var (
	quotation    = doc.Pattern("`+[^`]*`+|\"[^\"]*\"|“[^”]*”|‘[^’]*’|「[^」]*」|\\B'[^']*'\\B")
	sentenceEnd  = doc.Pattern(`[.!?;]\s+|[。！？；]`)
	clauseEnd    = doc.Pattern(`(?i)[,:(，：—–]| - |\b(?:and|but|so|because|since|which|however|though|although|as|therefore|until|unless)\b|但|所以|因此`)
	alternative  = doc.Pattern(`(?i)^\s*n?or\b`)
	negation     = doc.Pattern(`(?i)\b(?:no|not|never|none|nothing|neither|without|zero|cannot|unable|impossible|instead of|rather than|previously|used to|(?:avoid|eliminat|prevent|replac)\w*|remov\w+ the)\b|n[’']t\b|[不无没]`)
	deniedAfter  = doc.Pattern(`(?i)^(?: (?:steps?|interventions?|work|action|review|setup|testing|input))?(?: (?:needed|required))?(?:\s*[:：?]\s*(?:none|no|n/a|not (?:needed|required)|无)\s*(?:$|[.,(]|needed|required)| (?:(?:is|was|are|were|will)(?: not|n[’']t| no longer| never)|won[’']t|not) (?:be )?(?:needed|required|necessary)| (?:is|was) unnecessary)`)
	aboutOwnTask = doc.Pattern(`(?i)(?:^\s*(?:i|we|this)|\b(?:this|the) (?:task|card|step|check|verification))(?: (?:still|also|now|will|would|was|am|were))?(?: (?:requires?|needs?))?\s*$`)
)

// contradiction returns the first sentence that admits the work isn't done.
func contradiction(lines []line, subject string) string {
	topics := admissionKinds(normalize(subject))
	for _, paragraph := range paragraphs(lines) {
		// A learning is about the repository, and not about this work.
		if !mayAdmit(paragraph) || strings.HasPrefix(paragraph, "LEARNING") {
			continue
		}
		for _, sentence := range sentenceEnd().Split(unquoted(paragraph), -1) {
			if admits(sentence, topics) {
				return clip(sentence)
			}
		}
	}
	return ""
}

// mayAdmit is a quick test that saves running the patterns on most sentences: every admission has one of these words.
func mayAdmit(text string) bool {
	text = strings.ToLower(text)
	stems := []string{"manual", "automated", "complete", "human", "手", "人工", "无法", "未能"}
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}

// admits reports whether a phrase in sentence is neither denied nor the card's topic.
// What a builder says of itself or its task is an admission whatever the topic.
func admits(sentence string, topics []int) bool {
	for _, at := range admissions().FindAllStringSubmatchIndex(sentence, -1) {
		before, after := clause(lastWords(sentence[:at[0]])), sentence[at[1]:min(len(sentence), at[1]+maxDistance)]
		// Two negations cancel: "can't be done without manual intervention".
		denied := len(negation().FindAllString(before, -1))%2 == 1 || deniedAfter().MatchString(after)
		compound := strings.HasPrefix(after, "-") || strings.HasPrefix(after, " readable")
		near := sentence[at[0]:min(len(sentence), at[1]+len(" interventions"))]
		topical := slices.ContainsFunc(admissionKinds(near), func(kind int) bool { return slices.Contains(topics, kind) })
		if !denied && !compound && (!topical || aboutOwnTask().MatchString(before)) {
			return true
		}
	}
	return false
}

// clause gives the last clause of text. A list of alternatives is one clause, as in
// "no restarts, retries, or …".
func clause(text string) string {
	clauses := clauseEnd().Split(text, -1)
	if last := clauses[len(clauses)-1]; !alternative().MatchString(last) {
		return last
	}
	return text
}

// admissionKinds gives the groups of admissions that match in text, overlapping ones too.
func admissionKinds(text string) []int {
	var found []int
	for {
		at := admissions().FindStringSubmatchIndex(text)
		if at == nil {
			return found
		}
		if kind := slices.Index(at[2:], at[0]) / 2; !slices.Contains(found, kind) {
			found = append(found, kind)
		}
		text = text[at[0]+1:]
	}
}

// paragraphs gives the agent's own lines, with a hard-wrapped sentence on one.
func paragraphs(lines []line) []string {
	var wrapped [][]string
	open := false
	for _, l := range lines {
		text := strings.TrimSpace(l.text)
		switch {
		case l.quoted || text == "":
			open = false
		case open && 'a' <= text[0] && text[0] <= 'z':
			wrapped[len(wrapped)-1] = append(wrapped[len(wrapped)-1], l.plain())
		default:
			wrapped, open = append(wrapped, []string{l.plain()}), true
		}
	}
	texts := make([]string, len(wrapped))
	for i, parts := range wrapped {
		texts[i] = strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
	}
	return texts
}

// unquoted replaces what is in quotation marks or a code span.
func unquoted(text string) string { return quotation().ReplaceAllString(text, "…") }

// normalize gives text in lower case with single spaces for all punctuation, so that
// "needs_human" and "Needs human" are the same.
func normalize(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), " ")
}
