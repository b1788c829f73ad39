import type { Core } from '../../actors/extension.js'
import { callCountdown } from './call-countdown.js'
import { callWait } from './call-wait.js'
import { requestSettingChange } from './request-setting-change.js'
import { scheduleWake } from './schedule-wake.js'
import { sendMessage } from './send-message.js'
import type { Caller, ToolCall } from './tool-call.js'

/** Resolves with what the agent reads. It rejects with an error that the agent can act on. */
export function runTool(core: Core, caller: Caller, call: ToolCall): Promise<string> {
  switch (call.tool) {
    case 'wait':
      return callWait(core, caller, call)
    case 'countdown_start':
      return callCountdown(core, caller, call)
    case 'send_message':
      return sendMessage(core, caller, call)
    case 'schedule_wake':
      return scheduleWake(core, caller, call)
    case 'request_setting_change':
      return requestSettingChange(core, caller, call)
  }
}
