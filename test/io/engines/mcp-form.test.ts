import { expect, test } from 'vitest'
import { describeRequest } from '../../../src/io/engines/claude/describe-request.js'
import { contentOfForm, formSchema } from '../../../src/io/engines/mcp-form.js'

const form = {
  type: 'object',
  properties: {
    region: {
      type: 'string',
      title: 'Region',
      oneOf: [
        { const: 'eu', title: 'Europe' },
        { const: 'us', title: 'America' },
      ],
    },
    replicas: { type: 'integer' },
    zones: { type: 'array', items: { anyOf: [{ const: 'a', title: 'North' }, { const: 'b' }] } },
  },
  required: ['region'],
}

test("a form's message and choices show, and a field that was not answered is left out", () => {
  const asked = { subtype: 'elicitation', mcp_server_name: 'deploy', message: 'Where to?', requested_schema: form }
  const request = describeRequest('r', asked)
  expect(request?.questions).toMatchObject([
    { text: 'deploy: Where to?\n\nRegion', choices: [{ label: 'Europe' }, { label: 'America' }], expects: 'choice' },
    { text: 'replicas (optional)', optional: true, expects: 'integer' },
    { multiple: true, choices: [{ label: 'North' }, { label: 'b' }] },
  ])
  const answers = { region: 'Europe', zones: 'North, b' }
  expect(contentOfForm(formSchema.parse(request?.input), { allowed: true, answers })).toEqual({
    region: 'eu',
    zones: ['a', 'b'],
  })
})
