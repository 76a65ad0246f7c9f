package words_test

import (
	"strings"
	"testing"

	"flowgate/spec/words"
)

func TestTokensAreDistinctLowerCaseWordsAndChinesePairs(t *testing.T) {
	if got := strings.Join(words.Tokens("The sign-in, for a user's SIGN: 制作PPT演示稿"), " "); got != "sign user ppt 制作 演示 示稿" {
		t.Error(got)
	}
}

func TestSubjectsDropWhatAnyTaskSays(t *testing.T) {
	if got := strings.Join(words.Subjects("Add 25 retries to the files, a retry class and tokens"), " "); got != "retry class token" {
		t.Error(got)
	}
}
