package config

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestTheManualsExamplesAreWholeFiles(t *testing.T) {
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	section := regexp.MustCompile(`(?m)^(settings|notify|credentials|servers|models|agents):`)
	// Each variable gets a value of its own, in the shape of a bot's token, which suits any secret.
	lookupEnv := func(name string) (string, bool) {
		return strconv.Itoa(int(crc32.ChecksumIEEE([]byte(name))>>1)) + ":" + strings.Repeat("x", 35), true
	}
	readFile := func(string) ([]byte, error) { return []byte("text"), nil }

	pages, _ := filepath.Glob("../../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("the manual has moved")
	}
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range block.FindAllSubmatch(text, -1) {
			if !section.Match(example[1]) {
				continue
			}
			if _, err := ParseIncluding("the example", example[1], lookupEnv, readFile); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
}
