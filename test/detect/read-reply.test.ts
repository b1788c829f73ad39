import { expect, test } from 'vitest'
import { readReply } from '../../src/detect/read-reply.js'

test('only what follows the last final marker counts', () => {
  expect(readReply('One.\n[[BIDE_FINAL]]\nTwo.\n[[BIDE_ARCHIVE]]\n[[BIDE_FINAL]]\nThree.\n[[BIDE_HIBERNATE]]')).toEqual(
    {
      prose: 'Three.',
      card: null,
      hibernate: true,
      archive: false,
      nothingToSay: false,
    },
  )
})

test.each([
  '[[bide_final]]',
  '**[[BIDE_FINAL]]**',
  '  [[ BIDE_FINAL ]]\t',
  '_[[Bide\\_Final]]_',
  '[[BIDE_FINAL]]\r\n\r\n',
])('%j with nothing after it is nothing to say', (marker) =>
  expect(readReply(`Noted.\r\n${marker}`)).toMatchObject({ prose: '', nothingToSay: true }),
)

test.each([
  'Write [[BIDE_ARCHIVE]] to retire it.',
  '`[[BIDE_ARCHIVE]]`',
  '> [[BIDE_ARCHIVE]]',
  '~~~\n[[BIDE_ARCHIVE]]\n~~~',
  '````\n```\n[[BIDE_ARCHIVE]]\n```\n````',
  '1. Say:\n   ```\n   [[BIDE_ARCHIVE]]\n   ```',
  '```\n[[BIDE_ARCHIVE]]',
  'A line\u2028[[BIDE_ARCHIVE]] goes on',
])('a marker is plain text in %j', (text) => {
  expect(readReply(text)).toMatchObject({ prose: text, archive: false })
})

test('a marker after a closed fence counts', () => {
  expect(readReply('```\ncode\n```\n[[BIDE_ARCHIVE]]')).toMatchObject({ prose: '```\ncode\n```', archive: true })
})

test('an empty reply without the marker is not nothing to say', () => {
  expect(readReply('').nothingToSay).toBe(false)
})

test('a glance card is taken out of the prose, however its fields are styled', () => {
  const card = '[[BIDE_CARD]]\n**Summary:** tag pushed\n- action: *Wait*\n[[/BIDE_CARD]]'
  expect(readReply(`[[BIDE_FINAL]]\nBefore.\n${card}\nAfter.`)).toMatchObject({
    prose: 'Before.\nAfter.',
    card: { summary: 'tag pushed', action: 'Wait' },
    nothingToSay: false,
  })
})

test('a card that is never closed swallows no prose', () => {
  expect(readReply('[[BIDE_CARD]]\nSummary: built\nAction: None\nShip it?').prose).toBe('Ship it?')
})
