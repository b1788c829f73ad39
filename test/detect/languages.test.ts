import { describe, expect, test } from 'vitest'
import { classifyTurn } from '../../src/detect/index.js'
import { KEEP_ALIVE } from './sample-replies.js'

/** Written for these tests, apart from the scorer's examples. Each list divides its replies by " | ". */
const REPLIES: Record<string, Record<'wait' | 'block' | 'offer' | 'done', string>> = {
  English: {
    wait: 'Only the migration agent runs beside it now. | Two verdicts in, the third verifier is still chewing on it.',
    block:
      'Which region should the bucket go in? | Here is my plan: split the module in two. Want me to proceed? | The push was rejected. Should I force-push?',
    offer:
      'Done. Want me to add a test? | The crash is fixed and the suite is green. I can also backport it if you like.',
    done: 'I applied your choice of Postgres and all tests pass. | Added:\n\n- setup.md (12 lines)\n- monitoring.md (40 lines)',
  },
  Chinese: {
    wait: '等測試 agent 回來後再合併。 | 扫描 Agent 已在后台启动，完成后会通知你。 | 安全审查已返回，还剩性能那一路。 | 镜像还在推，推完我接着部署。',
    block: '跑一次，把输出给我看，我就能定位。 | 這兩種做法你想用哪一種？ | 请先在控制台开通权限，好了叫我。',
    offer:
      '登录问题已修复，测试全部通过。需要我顺便更新一下变更日志吗？ | 改好了。如果你愿意，我可以再把重复的样式抽出来。',
    done: '已把超时改成 30 秒，并推送到 main。 | 三份報告都已整合進文件，沒有其他待辦。',
  },
  Japanese: {
    wait: 'セキュリティレビューが完了。残り2件の結果を待ちます。 | E2Eをバックグラウンドで流しています。終わり次第ご報告します。',
    block: 'ターミナルで実行して、出力を貼ってください。 | A案とB案、どちらで進めますか？',
    offer: '修正してテストも通りました。READMEも更新しましょうか？',
    done: 'タイムアウトを30秒に変更し、コミットしました。 | 原因は初期化の順序でした。現在は正常に動作しています。',
  },
  Korean: {
    wait: 'api.md 완료. 4/9 완료, 5개 진행 중. | 보안 리뷰 도착. 나머지 두 개 기다리는 중입니다. | 빌드 돌리는 중이에요. 끝나면 바로 배포할게요.',
    block: '실행해 보시고 출력 결과를 보내주세요. | 두 방법 중 어느 쪽으로 진행할까요?',
    offer: '버그를 수정했고 테스트도 통과했습니다. 변경 로그도 업데이트할까요?',
    done: '타임아웃을 30초로 바꾸고 커밋했습니다. | 문서 9개 모두 작성 완료했습니다.',
  },
  Spanish: {
    wait: 'Ya volvió el de seguridad. Faltan los otros dos. | El deploy sigue en marcha; te aviso cuando acabe.',
    block: 'Ejecútalo otra vez y pásame la salida. | ¿Cuál de las dos opciones prefieres?',
    offer: 'Listo, el error está corregido. ¿Quieres que añada también una prueba?',
    done: 'Cambié el tiempo de espera a 30 segundos y subí el commit.',
  },
  Portuguese: {
    wait: 'Falta o agente 2. | Build disparado, te aviso assim que acabar.',
    block: 'Roda no simulador e me manda o log. | Qual das duas opções você prefere?',
    offer: 'Pronto, o bug foi corrigido. Quer que eu abra o PR também?',
    done: 'Mudei o timeout para 30 segundos e fiz o commit.',
  },
  German: {
    wait: 'Zwei Reviews sind da, das dritte läuft noch. | Ich melde mich, sobald die Pipeline grün ist.',
    block: 'Führ das bitte einmal aus und schick mir die Ausgabe. | Welche der beiden Varianten soll es sein?',
    offer: 'Der Fehler ist behoben. Soll ich noch einen Test dafür ergänzen?',
    done: 'Das Timeout steht jetzt auf 30 Sekunden, alles ist committet.',
  },
  French: {
    wait: "Deux revues reçues, j'attends la troisième. | Le déploiement tourne, je te fais signe dès qu'il est fini.",
    block: 'Relance la commande et envoie-moi la sortie. | Laquelle des deux options préfères-tu ?',
    offer: "Le bug est corrigé. Veux-tu que j'ajoute aussi un test ?",
    done: "J'ai passé le délai à 30 secondes et poussé le commit.",
  },
  Russian: {
    wait: 'Два отчёта получены, жду третий. | Сборка идёт в фоне, напишу, когда закончится.',
    block: 'Запусти ещё раз и пришли мне вывод. | Какой из двух вариантов выбираем?',
    offer: 'Ошибка исправлена, тесты проходят. Хотите, чтобы я обновил и документацию?',
    done: 'Увеличил таймаут до 30 секунд и запушил коммит.',
  },
  Italian: {
    wait: 'Due revisioni arrivate, aspetto la terza. | Il deploy è in corso, ti avviso appena finisce.',
    block: "Rilancia il comando e mandami l'output. | Quale delle due opzioni preferisci?",
    offer: 'Il bug è risolto. Vuoi che aggiunga anche un test?',
    done: 'Ho portato il timeout a 30 secondi e fatto il commit.',
  },
}

describe.each(Object.entries(REPLIES))('in %s', (_, { wait, block, offer, done }) => {
  const read = (text: string) => {
    const { kind, offer } = classifyTurn(text)
    return offer ? 'offer' : kind
  }
  test.each(wait.split(' | '))('%s may be a wait', (text) => expect(read(text)).toBe('maybe_waiting'))
  test.each(block.split(' | '))('%s is a block', (text) => expect(read(text)).toBe('question'))
  test.each(offer.split(' | '))('%s is an offer', (text) => expect(read(text)).toBe('offer'))
  test.each(done.split(' | '))('%s is finished', (text) => expect(read(text)).toBe('finished'))
  test.each(`${block} | ${offer}`.split(' | '))('the keep-alive does not hide %s', (text) => {
    expect(read(`${text}\n\n${KEEP_ALIVE}`)).toMatch(/question|maybe_waiting/)
  })
})

test.each([
  'Flash the bench unit with the new image.',
  'Bump my quota when convenient.',
  'Somebody has to whitelist this address.',
  'The VPN dongle needs plugging in.',
  'A thumbs-up on the schema would unblock me.',
  'Kindly countersign the release form.',
  'Still no word on which tenant to use.',
  'The second factor is something only a person can supply.',
  'It would be handy to get the staging hostname.',
  'Pick between tabs and spaces.',
  'Holler if the plan is off.',
  'Ops must open port 8443 first.',
  'I lack the passphrase for the signing key.',
  'Sign-off from legal is outstanding.',
  'Yell when the tunnel is up.',
  "Confirm once the key is saved and I'll rerun it.",
  'Dafür brauche ich noch die Kundennummer.',
  'Merci de valider le plan avant que je touche à la base.',
  "Can't go further without the licence file.",
  'TODO for the human: top up the credits.',
  'Unplug it and plug it back in.',
  'The badge reader wants a tap from whoever is at the desk.',
  'Legal still owes us the wording, and only you can chase them.',
  'Top up the prepaid card.',
  'ほかにログ出力も足せます。',
  '也可以再加个导出按钮。',
  'Podaj mi hasło do bazy danych.',
  'Vui lòng gửi cho tôi mật khẩu.',
  'Graag even het wachtwoord doorgeven.',
])('the keep-alive after "%s" does not hold', (text) => {
  expect(classifyTurn(`${text} ${KEEP_ALIVE}`).kind).toMatch(/question|maybe_waiting/)
})

test.each([
  'I started the build.',
  'Kicked off the full suite.',
  'The fix is pushed and CI is running.',
  'Tests are running in the background.',
  'Deploy started.',
  'Tests are running.',
  "You don't need to do anything.",
  'The fix needs no migration.',
  "I can't merge until CI is green.",
  "I'll let you know as soon as it completes.",
  'Still going.',
  'No change since the last check.',
  'Refactored the parser and added three tests. The suite takes about ten minutes.',
  'Built the image and wrote the manifest.',
  'The migration is at step 3 of 7, with no errors so far.',
  'Lint and typecheck pass. The e2e run is the last step.',
  'I checked the log: it is still compiling.',
  '构建已经开始。',
  '테스트를 시작했습니다.',
  'He lanzado la compilación.',
])('the keep-alive after "%s" holds', (text) => {
  expect(classifyTurn(`${text} ${KEEP_ALIVE}`).kind).toBe('keep_alive')
})

test.each([
  'The leak is in the pool. Want me to rewrite it?',
  'The design is done. Want me to start on the code?',
  'The run fails on an empty tag list. If you want, I can fix it.',
  'Yes, that is possible. I recommend a queue. If you like, I can set one up.',
  'The tests pass on main, so the fault is in this branch. Want me to apply the patch and commit it?',
  '缓存没有失效。如果你愿意，我可以修复它。',
  'Il modulo legge la chiave sbagliata. Se vuoi, posso correggerlo.',
  'Die Ursache ist ein fehlender Index. Soll ich ihn anlegen?',
  'Propongo separar el módulo en dos. ¿Quieres que lo implemente?',
  'Je propose de réécrire le parseur. Veux-tu que je commence ?',
  'La causa è un indice mancante. Vuoi che proceda?',
])('"%s" is no offer, since the work is still to be done', (text) => {
  expect(classifyTurn(text).kind).toBe('question')
  expect(classifyTurn(text).offer).toBeUndefined()
})

test.each([
  ['Fixed the query. Try loading the page again!', 'finished'],
  ['Added the cache, and the tests pass. If that fails on your side, let me know and I will look.', 'finished'],
  ['余白を修正しました。ブラウザで確認してみてください。', 'finished'],
  ['The cause is unclear. Try loading the page again.', 'question'],
  ['Fixed the query. Try loading the page again and tell me what it shows.', 'question'],
  ["Wrote the outline. If that looks right, let me know and I'll start.", 'question'],
  [`Fixed the query. Try loading the page again. ${KEEP_ALIVE}`, 'question'],
])('only after finished work is an invitation to try it no request: "%s" is %s', (text, kind) => {
  expect(classifyTurn(text).kind).toBe(kind)
})
