const TOKEN = /[ \t\r]+|\\\n|#[^\n]*|"(\\.|[^"\\\n])*"|[\w.]+|\|\||&&|\+\+|--|[^"]/sy
const REGEX = /\/(\\.|\[\^?\]?(\[:\w+:\]|\\.|[^\]\n\\])*\]|[^/\\\n[])*\//y
const BLANK = /^([ \t\r#]|\\\n)/
const ENDS_A_VALUE = /^([\w."\])]|\+\+|--|\/.)/
const KEYWORD = /^(print|printf|return|case|do|else|in)$/
const CONTINUES_ON_NEXT_LINE = /^(,|&&|\|\||[?:(])$/
/** `@` loads code or calls a function by name in gawk. */
const RUNS_SOMETHING = ['system', '|', '@']

/** True only if the whole program is understood, and holds no `system`, no pipe and no `>` in a print. */
export function awkProgramOnlyReads(program: string): boolean {
  let previous = ''
  let isInPrint = false
  /** For each open bracket, whether it holds a condition: after that one a slash starts a pattern. */
  const brackets: boolean[] = []
  let expectsValue = true
  for (let at = 0; at < program.length;) {
    const pattern: RegExp = program[at] === '/' && expectsValue ? REGEX : TOKEN
    pattern.lastIndex = at
    const token = pattern.exec(program)?.[0]
    if (token === undefined || RUNS_SOMETHING.includes(token) || (token === '>' && isInPrint)) return false
    at += token.length
    if (BLANK.test(token) || (token === '\n' && CONTINUES_ON_NEXT_LINE.test(previous))) continue
    // A number can run into a name, as in `1system("…")`.
    if (/^[\d.].*(system|printf?)$/.test(token)) return false
    if (token === 'print' || token === 'printf') isInPrint = true
    if (token === ';' || token === '}' || token === '\n') isInPrint = false
    if (token === '(') brackets.push(/^(if|while|for)$/.test(previous))
    const closesCondition = token === ')' && brackets.pop() === true
    expectsValue = closesCondition || KEYWORD.test(token) || !ENDS_A_VALUE.test(token)
    previous = token
  }
  return true
}
