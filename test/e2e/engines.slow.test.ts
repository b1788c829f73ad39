import { describe } from 'vitest'
import { realEngines } from '../support/real-engines.js'
import { engineStories } from './engine-stories.js'

describe.for(realEngines.slice(1))('$name', engineStories)
