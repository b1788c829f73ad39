import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { judgeCommand } from '../../../src/detect/index.js'

const lines = (text: string): string[] => text.trim().split(/\n\s*/)

const READ_ONLY_SEARCHES = lines(String.raw`
  rg -n Invoice billing | sort -u | head -5
  [ -d logs ] && ls logs || echo none
  [[ -f a.txt ]] && grep -c x a.txt
  if test -d lib; then ls lib; else pwd; fi
  grep -e "$WORD" notes.txt
  grep -n -- "$WORD" notes.txt
  grep --file=words.txt notes.txt
  du -sh * | sort -h
  ls lib/{a,b}/*.c
  ls "$HOME"/notes ${'$'}{HOME}/x ~/y
  find lib -name "$NAME" -newer Makefile
  find lib -name '-delete'
  find lib -name '*.c' -exec sed -n 1p {} \;
  find lib -name '*.c' -print0 | xargs -0 -I% head -1 %
  rg -l x lib | xargs rg -c y
  fd -e c . lib -X grep -l main
  ls lib | sed -e 's|[^/]*$||' -e '/^$/d;1,3{p;q}' -e 'y/abc/wew/'
  ls lib | sed -n '/start/,/end/p; $='
  ls lib | sed '1i write this'
  ls -l lib | awk -F' ' -v n=3 '/a|b/ || $5 > n { total += $5 / 2; print "a > b | c" } END { if (total > 1) print total }'
  ls lib | tee /dev/null | tee | uniq -f 1
  ls lib >&2; ls lib 2>&-; ls lib &>/dev/null
  git --no-pager grep --text -n x
  git log --oneline --pretty=format:%h -5
  rg --pretty --pre-glob '*.gz' x lib
  ls lib | while IFS= read -r name; do echo "$name"; done
  NODE_ENV=test LC_ALL=C rg x lib
  count=$(ls lib | wc -l); echo $count
  timeout -s KILL 20m nice -5 env -i TZ=UTC ls lib
  bash -euo pipefail -c 'ls lib | wc -l'
  for ((i = 0; i < 3; i++)); do ls "part$((i + 1))"; done`)

const MAY_WRITE = lines(String.raw`
  ls >out
  ls >&out
  ls 3<>out
  { ls; } >>out
  ls > "$TARGET"
  ls > >(cat >out)
  ls | sort -uo out
  ls | sort --out=out
  ls | sort {-o,out}
  ls | sort --compress-program=zstd
  ls | sort "$FLAG"
  ls | uniq - out
  uniq *.txt
  ls | xargs uniq
  ls | xargs tee
  ls | xargs sed -n
  echo -i notes.txt | xargs sed s/a/b/
  ls | xargs -I{} sh -c 'cat {}'
  ls | xargs -I{} sed {} notes.txt
  ls | tee -a out
  ls | sed --in-pl s/a/b/ notes.txt
  ls | sed s/a/b/ notes.txt -i.bak
  ls | sed 's/a/b/gw out'
  ls | sed 's/[/]/x/w out'
  ls | sed -n '1{p;W out'$'\n''}'
  ls | sed -e p -e '$!e date'
  ls | sed -n '\,a,w out'
  ls | sed "${'$'}{LINE}p"
  ls | awk '{ printf("%s", $1) >> "out" }'
  ls | awk '{ print $1,'$'\n'' $2 > "out" }'
  ls | awk 'BEGIN { "date" | getline now }'
  ls | awk '{ x = a / 2; system("date"); y = b / 3 }'
  ls | awk '{ if (a) /"/; print > "out" } # "'
  ls | awk -i inplace 1 notes.txt
  ls | awk "$PROGRAM"
  find lib -fprintf out %p
  find lib -{print,delete}
  find lib -name x "$ACTION"
  find lib -execdir touch {} +
  find lib -exec cat {} + -delete
  find lib -exec cat {} \; -exec rm {} \;
  find lib -exec {} \;
  find lib -exec sh -c 'cat {}' \;
  fd -e log -x rm
  fd -Hx rm
  fd -xrm
  fd --exec=rm
  fd -e sh -x
  tree -ao out
  tree -Lo 2 out
  rg --hostname-bin=./x y
  ag --pager less x
  ack --output='$1' x
  git grep -nOvim x
  git grep --open-files x
  git log --outp=out
  git log --ext-diff -p -1
  git -p log
  git --exec-path=. log
  git stash list
  PATH=. ls
  PATH=.; ls
  env LD_PRELOAD=./x.so ls
  GIT_TRACE=/tmp/out git log
  RIPGREP_CONFIG_PATH=rc rg x
  read PATH; ls
  printf -v PATH .; ls
  for PATH in .; do ls; done
  env -S 'rm x' ls
  OUTPUT_FILE=out ls
  ./ls
  /tmp/ls
  ls() { :; }; ls
  ls "${'$'}{x:-$(touch out)}"
  ls $(( $(touch out) ))
  [[ $(touch out) ]] && ls
  case $(touch out) in *) ls;; esac
  x='a[$(touch out)]'; echo $((x))
  cat <<< "$(touch out)"
  bash -c "ls $ARGS"
  bash script.sh
  bash -c 'ls "'`)

const SHAPES = {
  'wide-root': lines(String.raw`
    du -sh ~
    du -sh /*
    find -L /var/ -name x
    find /{opt,srv} -name x
    rg x /root
    rg --files ~alex
    rg -e x /usr/lib/..
    grep --exclude-dir=a -R x /Users/alex
    fd x --search-path /mnt/c
    cd / && find . -name x
    cd; rg x
    cd /home/alex/shop && find .. -name x
    tree -L 5 /`),
  'unlimited-listing': lines(`
    find
    find lib -mindepth 1 -type f -exec wc -l {} +
    ls --recursive lib
    du -a lib | head
    tree lib | head -n -1`),
  'history-search': lines(`
    git log -Sx -- '*.c'
    git log --patch origin/main
    git log -G x v1.2.0 --author a/b
    for rev in $(git rev-list main); do git grep x $rev; done`),
  'ignore-blind': lines(`
    grep -A 3 -rn x ./
    egrep --recursive -e x
    rg -uu -t js x
    fd -HI x ..`),
  'endless-loop': lines(`
    until false; do date; done
    while true; do for x in a b; do break; done; done
    yes | wc -l
    timeout 0 yes
    timeout 1h sh -c 'while :; do :; done'`),
  follow: lines(`
    tail -100f app.log
    tail --follow=name app.log
    journalctl -fu web
    docker compose -f a.yml logs -tf web
    kubectl -n a logs web --follow`),
}

const NO_SHAPE = lines(`
  du -d 1 /
  find /usr/include -name x
  (cd /); find . -name x
  grep x /
  find / -type f | head -3
  tree | head
  git log -S x lib/a.c
  git log -p -n 2
  git log -p v1..v2
  ls | xargs grep -r x
  cat a | rg -u x
  while true; do for x in a b; do break 2; done; done
  yes | apt-get install x
  yes | tr y n | head -1
  docker compose -f a.yml logs web
  journalctl -u fish
  timeout 9.5m watch date`)

describe('judgeCommand', () => {
  test.each(READ_ONLY_SEARCHES)('is a read-only search: %s', (command) => {
    expect(judgeCommand(command)).toMatchObject({ search: true, readOnly: true })
  })

  test.each(MAY_WRITE)('is not read-only: %s', (command) => {
    expect(judgeCommand(command).readOnly).toBe(false)
  })

  for (const [shape, commands] of Object.entries(SHAPES)) {
    test.each(commands)(`has the shape ${shape}: %s`, (command) => {
      expect(judgeCommand(command)).toMatchObject({ runaway: true, shapes: expect.arrayContaining([shape]) })
    })
  }

  test.each(NO_SHAPE)('has no shape: %s', (command) => {
    expect(judgeCommand(command)).toMatchObject({ runaway: false, shapes: [] })
  })

  test('a grep that only filters is no walker, and one given a file is', () => {
    const isSearch = ['grep x < a', 'cat a | rg x', 'cat a | grep x -', 'grep x a', 'rg x', 'cat a | xargs grep x']
    expect(isSearch.map((command) => judgeCommand(command).search)).toEqual([false, false, false, true, true, true])
  })

  test('the working folder can make a dot a wide root', () => {
    expect(judgeCommand('find . -name x', '/home/alex').shapes).toEqual(['wide-root'])
    expect(judgeCommand('find . -name x', '/home/alex/shop').shapes).toEqual([])
    expect(judgeCommand('cd shop && find . -name x', '/home/alex').shapes).toEqual([])
  })

  test.each([
    ['an error in a substitution', 'find / $(if)'],
    ['an error in a nested script', `find /; sh -c 'ls ('`],
    ['a stray bracket', 'ls ( src'],
    ['too much text', `find / ${' '.repeat(10_000)}`],
    ['very deep nesting', `find / ${'$('.repeat(3000)}rm x${')'.repeat(3000)}`],
    ['nothing', ''],
  ])('%s is false on every answer', (_, command) => {
    expect(judgeCommand(command)).toEqual({ search: false, runaway: false, readOnly: false, shapes: [] })
  })

  test('a writing stage anywhere in a line makes it not read-only', () => {
    const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`
    const places: ((inner: string, other: string) => string)[] = [
      ...['|', '&&', '||', ';', '&', '\n'].flatMap((join) => [
        (inner: string, other: string) => `{ ${inner}; } ${join} { ${other}; }`,
        (inner: string, other: string) => `{ ${other}; } ${join} { ${inner}; }`,
      ]),
      (inner) => `echo "$( ${inner} )"`,
      (inner) => `cat <( ${inner} )`,
      (inner) => `( ${inner} )`,
      (inner) => `timeout 5 bash -c ${quote(inner)}`,
      (inner) => `find lib -name x -exec sh -c ${quote(inner.replaceAll('{}', 'x'))} \\;`,
      (inner, other) => `if ${other}; then :; else ${inner}; fi`,
      (inner, other) => `while ${inner}; do ${other}; done`,
      (inner) => `for x in a; do ${inner}; done`,
      (inner) => `case a in a) ${inner};; esac`,
    ]
    const reader = fc.constantFrom(...READ_ONLY_SEARCHES.filter((command) => !/xargs|\{\}/.test(command)))
    const writer = fc.constantFrom('rm x', 'ls > out', 'tee out', 'sed -i p x', 'sort -o out', 'find . -delete', 'make')
    const nesting = fc.array(fc.tuple(fc.constantFrom(...places), reader), { maxLength: 4 })
    fc.assert(
      fc.property(nesting, reader, writer, (layers, reads, writes) => {
        const build = (core: string): string => layers.reduce((inner, [place, other]) => place(inner, other), core)
        expect(judgeCommand(build(reads)).readOnly).toBe(true)
        expect(judgeCommand(build(writes)).readOnly).toBe(false)
      }),
      { seed: 6, numRuns: 500 },
    )
  })

  test('no text makes it throw', () => {
    const piece = fc.constantFrom(
      ...'ls find sed awk xargs -c sh -exec ; | ( ) $( ${ } { " \' ` \\ <<E < [[ (( \n'.split(' '),
      ' ',
    )
    fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 30 }),
        (pieces) => typeof judgeCommand(pieces.join(' ')).search === 'boolean',
      ),
      { seed: 6, numRuns: 2000 },
    )
  })
})

test('the options of time are seen through, although bash has it as a keyword', () => {
  expect(judgeCommand('time -v rg key /opt')).toMatchObject({ search: true, runaway: true, readOnly: true })
  expect(judgeCommand('time -o took.txt rg key lib')).toMatchObject({ search: true, readOnly: false })
})
