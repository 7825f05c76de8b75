package cli

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"ibtop/output"
	"ibtop/output/cli/clitest"
	"ibtop/output/cli/command"
	"ibtop/output/report"
	"ibtop/rate/health"
)

// This file generates the scripts in docs/completions from the tables of commands, flags and columns.

const generatedFileHeader = "# Written by make docs; do not edit.\n"

// A completionKind is the source of the candidates for a flag's value.
type completionKind int

const (
	noCompletion completionKind = iota
	choiceCompletion
	columnKeyCompletion
	fileCompletion
	deviceCompletion
)

// classifyFlagValue returns how the value of flag is completed.
// For choiceCompletion, choices holds the candidates, separated by spaces.
func classifyFlagValue(flag *command.Flag) (kind completionKind, choices string) {
	switch {
	case strings.Contains(flag.ValueName, "|"):
		return choiceCompletion, strings.ReplaceAll(flag.ValueName, "|", " ")
	case flag.Name == "columns" || flag.Name == "sort":
		return columnKeyCompletion, ""
	case flag.Name == "fail-on":
		names := append(command.FormatChoices(failureSeverities), command.FormatChoices(health.ListCodes())...)
		return choiceCompletion, strings.Join(names, " ")
	case flag.Name == "ignore":
		return choiceCompletion, strings.Join(command.FormatChoices(health.ListCodes()), " ")
	case flag.ValueName == "SEL" || flag.ValueName == "DEVICE":
		return deviceCompletion, ""
	case flag.ValueName == "FILE" || flag.ValueName == "LOG" || flag.ValueName == "DIR":
		return fileCompletion, ""
	}
	return noCompletion, ""
}

// joinColumnKeys returns all column keys, separated by spaces.
func joinColumnKeys() string {
	var keys []string
	for _, column := range report.DescribeColumns(new(output.View)) {
		keys = append(keys, column.Key)
	}
	return strings.Join(keys, " ")
}

// joinCommandNames returns the names of all commands except the unnamed monitor, joined by separator.
func joinCommandNames(separator string) string {
	var names []string
	for _, cmd := range newCommands()[1:] {
		names = append(names, cmd.Name)
	}
	return strings.Join(names, separator)
}

func generateBashCompletion() string {
	var caseClauses string
	for _, cmd := range newCommands() {
		var candidates []string
		for _, flag := range cmd.Flags() {
			candidates = append(candidates, flag.Spellings()...)
			if flag.ValueName == "" {
				continue
			}
			kind, choices := classifyFlagValue(flag)
			action := map[completionKind]string{
				noCompletion:        ":",
				choiceCompletion:    "words='" + choices + "'",
				columnKeyCompletion: "words=$keys",
				fileCompletion:      "compopt -o default",
				deviceCompletion:    "words=$(ls /sys/class/infiniband 2>/dev/null)",
			}[kind]
			pattern := cmd.Name + ":" + strings.Join(flag.Spellings(), " | "+cmd.Name+":")
			caseClauses += fmt.Sprintf("\t%s) %s ;;\n", pattern, action)
		}
		switch cmd.Name {
		case "":
			candidates = append(candidates, "help", joinCommandNames(" "))
		case "columns":
			candidates = append(candidates, "$keys")
		}
		caseClauses += fmt.Sprintf("\t%s:*) words=\"%s\" ;;\n", cmd.Name, strings.Join(candidates, " "))
	}
	return generatedFileHeader + `_ibtop() {
	local i command='' words='' current=${COMP_WORDS[COMP_CWORD]} keys='` + joinColumnKeys() + `'
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		` + joinCommandNames(" | ") + `) command=${command:-${COMP_WORDS[i]}} ;;
		--) # a program, then its files
			COMPREPLY=()
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
			compopt -o default -o filenames 2>/dev/null
			return
			;;
		esac
	done
	case $command:${COMP_WORDS[COMP_CWORD-1]} in
` + caseClauses + `	esac
	mapfile -t COMPREPLY < <(compgen -P "${current%"${current##*[,+]}"}" -W "$words" -- "${current##*[,+]}")
}
complete -F _ibtop ibtop
`
}

func generateZshCompletion() string {
	var caseClauses, commandDescriptions string
	escapeText := strings.NewReplacer("'", `'\''`, "[", `\[`, "]", `\]`, ":", `\:`).Replace
	for _, cmd := range newCommands() {
		caseClauses += fmt.Sprintf("'%s') _arguments -s \\\n", cmd.Name)
		for _, flag := range cmd.Flags() {
			valueSpec := ""
			if flag.ValueName != "" {
				kind, choices := classifyFlagValue(flag)
				action := map[completionKind]string{
					noCompletion:        " ",
					choiceCompletion:    "(" + choices + ")",
					columnKeyCompletion: "{compset -P +; _sequence compadd - $keys}",
					fileCompletion:      "_files",
					deviceCompletion:    `compadd /sys/class/infiniband/*(N\:t)`,
				}[kind]
				valueSpec = ":" + escapeText(flag.ValueName) + ":" + action
			}
			for _, spelling := range flag.Spellings() {
				caseClauses += fmt.Sprintf("\t'*%s[%s]%s' \\\n", spelling, escapeText(flag.Usage), valueSpec)
			}
		}
		argumentAction := "()"
		switch cmd.Name {
		case "":
			argumentAction = "{_describe command names}"
		case "columns":
			argumentAction = "($keys)"
		}
		caseClauses += "\t'*:argument:" + argumentAction + "' ;;\n"
		if cmd.Name != "" {
			commandDescriptions += fmt.Sprintf("\t'%s:%s'\n", cmd.Name, escapeText(cmd.Summary))
		}
	}
	return "#compdef ibtop\n" + generatedFileHeader + `local -a keys=(` + joinColumnKeys() + `)
local -a names=(
` + commandDescriptions + `	'help:Show all options of a command.'
)
local -i dashes=${words[(i)--]}
if ((dashes < CURRENT)); then
	shift dashes words
	((CURRENT -= dashes))
	_normal
	return
fi
case ${words[(r)(` + joinCommandNames("|") + `)]} in
` + caseClauses + "esac\n"
}

func generateFishCompletion() string {
	quoteText := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `\'`) + "'" }
	script := generatedFileHeader + `function __ibtop_keys
	set -l keys ` + joinColumnKeys() + `
	string match -qr '^\+[^,]*$' -- (commandline -ct); and set keys +$keys
	string join \n -- $keys
end
function __ibtop_has_program
	contains -- -- (commandline -opc)
end
function __ibtop_program
	set -l words (commandline -opc) (commandline -ct)
	set -e words[1..(contains -i -- -- $words)]
	complete -C "$words"
end
complete -c ibtop -f
complete -c ibtop -n __ibtop_has_program -a '(__ibtop_program)'
complete -c ibtop -n '__fish_seen_subcommand_from columns' -a '(__ibtop_keys)'
`
	topLevelPrefix := "complete -c ibtop -n 'not __ibtop_has_program; and not __fish_seen_subcommand_from " +
		joinCommandNames(" ") + "'"
	script += topLevelPrefix + " -a help -d 'Show all options of a command.'\n"
	for _, cmd := range newCommands() {
		linePrefix := topLevelPrefix
		if cmd.Name != "" {
			script += topLevelPrefix + " -a " + cmd.Name + " -d " + quoteText(cmd.Summary) + "\n"
			linePrefix = "complete -c ibtop -n '__fish_seen_subcommand_from " + cmd.Name + "'"
		}
		for _, flag := range cmd.Flags() {
			script += linePrefix + " -l " + flag.Name
			if flag.ShortName != "" {
				script += " -s " + flag.ShortName
			}
			if flag.ValueName != "" {
				kind, choices := classifyFlagValue(flag)
				script += map[completionKind]string{
					noCompletion:        " -x",
					choiceCompletion:    " -xa " + quoteText(choices),
					columnKeyCompletion: " -xa '(__fish_complete_list , __ibtop_keys)'",
					fileCompletion:      " -rF",
					deviceCompletion:    " -xa '(ls /sys/class/infiniband 2>/dev/null)'",
				}[kind]
			}
			script += " -d " + quoteText(flag.Usage) + "\n"
		}
	}
	return script
}

func TestDocsCompletions(t *testing.T) {
	assertGeneratedFile(t, "docs/completions/ibtop.bash", generateBashCompletion())
	assertGeneratedFile(t, "docs/completions/ibtop.zsh", generateZshCompletion())
	assertGeneratedFile(t, "docs/completions/ibtop.fish", generateFishCompletion())
}

// completionTestScripts holds a script for each shell that prints the completions of the command line $LINE.
var completionTestScripts = map[string]string{
	"bash": `. docs/completions/ibtop.bash; COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]}-1))
		_ibtop; echo "${COMPREPLY[@]}"`,
	"fish": `source docs/completions/ibtop.fish; complete -C "$LINE"`,
	// zsh completes only in interactive mode, so the script starts one on a pseudo-terminal.
	// On Tab, that shell completes its line, prints it and exits.
	"zsh": `zmodload zsh/zpty; zpty z zsh -f
		zpty -w z 'autoload -U compinit; compinit -uD;' \
			'_ibtop() { . docs/completions/ibtop.zsh }; compdef _ibtop ibtop;' \
			'show() { zle expand-or-complete; print -r -- "<$BUFFER>END"; exit };' \
			'zle -N show; bindkey "^I" show; print RE""ADY'
		zpty -r z out '*READY*'; zpty -wn z "$LINE"$'\t'; zpty -r z out '*>END*'; print -r -- ${out##*<}`,
}

// bash completes file names itself, after compopt -o default, which works only in an interactive shell.
func TestCompletionOfLogOffersFiles(t *testing.T) {
	clitest.RequirePrograms(t, "zsh", "fish")
	assertCompletion(t, "zsh", "ibtop -f Makef", "Makefile")
	assertCompletion(t, "fish", "ibtop -f Makef", "Makefile")
}

func assertCompletion(t *testing.T, shell, commandLine, expected string) {
	t.Helper()
	cmd := exec.Command(shell, "-c", completionTestScripts[shell])
	cmd.Env = append(cmd.Environ(), "LINE="+commandLine, "TERM=xterm", "HOME="+t.TempDir())
	if actual, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(actual), expected) {
		t.Errorf("%s completes %q with %q, expected %s (error %v)", shell, commandLine, actual, expected, err)
	}
}

func TestCompletionScriptsWorkInEachShell(t *testing.T) {
	clitest.RequirePrograms(t, "bash", "zsh", "fish")
	for commandLine, expected := range map[string]string{
		"ibtop ch":                        "check",
		"ibtop hel":                       "help",
		"ibtop --cong":                    "--congestion",
		"ibtop --json check --fail-on cr": "critical",
		"ibtop columns link_la":           "link_layer",
		"ibtop -o state,util":             "state,util_percent",
		"ibtop -o +util":                  "+util_percent",
		"ibtop perfquery --Res":           "--Reset_only",
		"ibtop check --ignore rail_s":     "rail_swap",
		"ibtop -r 1 -- mkfif":             "mkfifo",
	} {
		for shell := range completionTestScripts {
			assertCompletion(t, shell, commandLine, expected)
		}
	}
}
