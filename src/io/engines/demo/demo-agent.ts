import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import type { EngineEvent } from '../../../actors/contract/engine.js'
import { type Agent, playStory } from './stories.js'

interface Input {
  id?: string
  text?: string
  allowed?: boolean
  interrupt?: boolean
}

const inputs: Input[] = []
let onInput = (): void => {}
let cancelCommand = (): void => {}
let calls = 0

function emit(...events: EngineEvent[]): void {
  for (const event of events) process.stdout.write(`${JSON.stringify(event)}\n`)
}

async function nextInput(): Promise<Input> {
  for (;;) {
    const input = inputs.shift()
    if (input) return input
    await new Promise<void>((resolve) => (onInput = resolve))
  }
}

function startCommand(command: string): { id: string; ended: Promise<string> } {
  const id = `${process.pid}-${(calls += 1)}`
  emit({ type: 'tool.started', id, name: 'Shell', summary: command, command })
  const child = spawn('/bin/sh', ['-c', command], { stdio: 'ignore' })
  cancelCommand = () => void child.kill()
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`could not start (${error.message})`))
    child.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`))
  })
  return { id, ended }
}

const agent: Agent = {
  async listen() {
    const { id = '', text = '' } = await nextInput()
    emit({ type: 'message.read', id })
    return text
  },
  reply: (text) => emit({ type: 'text', text, final: true }, { type: 'turn.ended' }),
  async run(command) {
    const { id, ended } = startCommand(command)
    const how = await ended
    emit({ type: 'tool.ended', id, failed: !how.endsWith(' 0'), output: `It ${how}.` })
  },
  startJob(description, command) {
    const { id, ended } = startCommand(command)
    cancelCommand = () => {}
    emit(
      { type: 'job.started', job: { id, description, kind: 'command', command, toolCallId: id } },
      { type: 'tool.ended', id },
    )
    void ended.then((how) => emit({ type: 'job.ended', id, how }))
  },
  async askPermission(command) {
    emit({
      type: 'request.opened',
      request: { id: `${process.pid}-ask`, kind: 'permission', tool: 'Shell', text: command, asksFor: { command } },
    })
    return (await nextInput()).allowed === true
  },
}

createInterface({ input: process.stdin }).on('line', (line) => {
  const input = JSON.parse(line) as Input
  if (input.interrupt) return cancelCommand()
  inputs.push(input)
  onInput()
})

for (;;) await playStory(agent, await agent.listen())
