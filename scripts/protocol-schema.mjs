// Writes docs/bridge.schema.json, or with --print prints it. What a client sends comes from the zod schemas that check
// it, so the project must be built; what it receives comes from the types.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { format, resolveConfig } from 'prettier'
import generator from 'ts-json-schema-generator'
import { z } from 'zod'
import { params } from '../dist/actors/contract/params.js'
import { settingsSchema } from '../dist/actors/contract/settings.js'
import { PROTOCOL_VERSION } from '../dist/ui-bridge/protocol.js'
import { clientMessage } from '../dist/ui-bridge/server/read-message.js'
import { root } from './steps.mjs'

const FILE = join(root, 'docs/bridge.schema.json')

function fromZod(schema, io) {
  const { $schema, ...rest } = z.toJSONSchema(schema, { target: 'draft-7', io })
  return rest
}

function fromTypes(...names) {
  const config = {
    ...generator.DEFAULT_CONFIG,
    path: join(root, 'src/{ui-bridge/protocol,actors/contract/api}.ts'),
    tsconfig: join(root, 'tsconfig.json'),
    skipTypeCheck: true,
    // A later version may add fields to what it sends.
    additionalProperties: true,
  }
  const program = generator.createProgram(config)
  // The generator cannot follow zod's types, so these two are filled in below.
  const standIns = new Map([
    ['Settings', new generator.UnknownType()],
    ['Action', new generator.StringType()],
  ])
  const fromSchemas = {
    supportsNode: (node) => standIns.has(node.name?.escapedText),
    createType: ({ name }) => new generator.DefinitionType(name.escapedText, standIns.get(name.escapedText)),
  }
  const parser = generator.createParser(program, config, (chain) => chain.addNodeParser(fromSchemas))
  const schemas = new generator.SchemaGenerator(program, parser, generator.createFormatter(config), config)
  return Object.assign({}, ...names.map((name) => schemas.createSchema(name).definitions))
}

const { additionalProperties, ...Settings } = fromZod(settingsSchema, 'output')
const { OtherResults, ...types } = fromTypes('ServerMessage', 'OtherResults')
const results = Object.fromEntries(
  Object.keys(params).map((name) => [name, OtherResults.properties[name] ?? { $ref: '#/definitions/SessionView' }]),
)
const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: `The Bide bridge, protocol ${PROTOCOL_VERSION}`,
  description: "One message, in either direction. `Params` and `Results` give each method's argument and result.",
  anyOf: [{ $ref: '#/definitions/ClientMessage' }, { $ref: '#/definitions/ServerMessage' }],
  definitions: {
    ClientMessage: fromZod(clientMessage, 'input'),
    Params: {
      type: 'object',
      properties: Object.fromEntries(Object.entries(params).map(([name, each]) => [name, fromZod(each, 'input')])),
    },
    ...types,
    Results: {
      ...OtherResults,
      description: 'The result of each action.',
      properties: results,
      required: Object.keys(results),
    },
    Settings,
    Action: { enum: Object.keys(params) },
  },
}

const text = await format(JSON.stringify(schema), { ...(await resolveConfig(FILE)), filepath: FILE })
if (process.argv.includes('--print')) process.stdout.write(text)
else writeFileSync(FILE, text)
