import { computed } from '@preact/signals'
import { sessions } from '../state/sessions.js'
import { needsOf } from './needs-of.js'

export const needs = computed(() => needsOf(sessions.value.values()))
