import { z } from 'zod'
import type { Answer, EngineLaunch, Request } from '../../../actors/contract/engine.js'
import { contentOfForm, formSchema, questionsOfForm, YES, YES_OR_NO } from '../mcp-form.js'
import { otherFolder } from '../shown-command.js'
import type { CodexState } from './codex-state.js'
import { typedCommand } from './describe-item.js'

interface RequestKind {
  read(params: unknown, state: CodexState, launch: EngineLaunch): Omit<Request, 'id' | 'input'>
  result(params: unknown, answer: Answer): object
}

const approval = z.object({
  itemId: z.string(),
  reason: z.string().nullish(),
  command: z.string().nullish(),
  cwd: z.string().nullish(),
  grantRoot: z.string().nullish(),
  networkApprovalContext: z.object({ host: z.string() }).nullish(),
  additionalPermissions: z.json().optional(),
  permissions: z.json().optional(),
})

const userInput = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      options: z.array(z.object({ label: z.string(), description: z.string().optional() })).nullish(),
    }),
  ),
})

const elicitation = z.object({
  serverName: z.string(),
  message: z.string().optional(),
  description: z.string().optional(),
  url: z.string().optional(),
  requestedSchema: formSchema.nullish(),
  _meta: z.object({ codex_approval_kind: z.string().optional(), tool_params: z.json().optional() }).nullish(),
})

const lines = (...parts: unknown[]): string => parts.filter(Boolean).join('\n')
const decide = (_params: unknown, { allowed }: Answer): object => ({ decision: allowed ? 'accept' : 'decline' })
const answerTo = (id: string, answer: Answer): string => answer.answers?.[id] ?? answer.text ?? ''

/** What Codex asks of its client, by method. Nothing is granted for longer than it was asked. */
export const serverRequests: Record<string, RequestKind> = {
  'item/commandExecution/requestApproval': {
    read(params, state, launch) {
      const {
        itemId,
        command,
        cwd,
        reason,
        networkApprovalContext: network,
        additionalPermissions,
      } = approval.parse(params)
      const typed = command && typedCommand(command)
      const more = lines(
        otherFolder(launch, cwd),
        network && `Network access to ${network.host}`,
        additionalPermissions && `With ${JSON.stringify(additionalPermissions)}`,
      )
      const text = lines(typed || state.calls[itemId]?.summary, more, reason && `Reason: ${reason}`)
      return { kind: 'permission', tool: 'shell', text, ...(typed && !more && { asksFor: { command: typed } }) }
    },
    result: decide,
  },
  'item/fileChange/requestApproval': {
    read(params, state) {
      const { itemId, reason, grantRoot } = approval.parse(params)
      const text = lines(
        `Edit ${state.calls[itemId]?.summary ?? 'files'}`,
        grantRoot && `Write access to ${grantRoot}`,
        reason && `Reason: ${reason}`,
        state.calls[itemId]?.diff,
      )
      return { kind: 'permission', tool: 'fileChange', text, ...(!grantRoot && { asksFor: { tool: 'fileChange' } }) }
    },
    result: decide,
  },
  'item/permissions/requestApproval': {
    read(params) {
      const { permissions, reason } = approval.parse(params)
      const text = lines(`For this turn: ${JSON.stringify(permissions)}`, reason && `Reason: ${reason}`)
      return { kind: 'permission', tool: 'permissions', text }
    },
    result: (params, { allowed }) => ({
      permissions: allowed ? approval.parse(params).permissions : {},
      scope: 'turn',
    }),
  },
  'item/tool/requestUserInput': {
    read(params) {
      const questions = userInput
        .parse(params)
        .questions.map(({ id, question, options }) => ({ id, text: question, choices: options ?? [] }))
      return { kind: 'question', text: lines(...questions.map(({ text }) => text)), questions }
    },
    result(params, answer) {
      const ids = userInput.parse(params).questions.map(({ id }) => id)
      return { answers: Object.fromEntries(ids.map((id) => [id, { answers: [answerTo(id, answer)].filter(Boolean) }])) }
    },
  },
  'mcpServer/elicitation/request': {
    read(params) {
      const { serverName: tool, message, description, url, requestedSchema, _meta } = elicitation.parse(params)
      const text = lines(message ?? description, url, _meta?.tool_params && JSON.stringify(_meta.tool_params))
      // Only the message says which of the server's tools it is.
      const [, named] = /^Allow the [^"]+ to run tool "([^"]+)"\?$/.exec(message ?? '') ?? []
      if (_meta?.codex_approval_kind)
        return { kind: 'permission', tool, text, ...(named && { asksFor: { tool: `mcp__${tool}__${named}` } }) }
      // A server's own request is a question even with no field, so that no permission policy answers it.
      const fields = requestedSchema ? questionsOfForm(`${tool}: ${text}`, requestedSchema) : []
      const questions = fields.length > 0 ? fields : [{ id: 'accept', text, choices: YES_OR_NO }]
      return { kind: 'question', tool, text, questions }
    },
    result(params, answer) {
      const { requestedSchema, _meta } = elicitation.parse(params)
      const fields = Object.entries(requestedSchema?.properties ?? {})
      const saidNo = !_meta?.codex_approval_kind && fields.length === 0 && !YES.test(answerTo('accept', answer))
      if (!answer.allowed || saidNo) return { action: 'decline', content: null }
      return { action: 'accept', content: requestedSchema ? contentOfForm(requestedSchema, answer) : {} }
    },
  },
}
