# Create the Slack app from this file at https://api.slack.com/apps. docs/setup.md explains each step.
display_information:
  name: Askwire
  description: AI agents ask people for decisions, approvals and manual steps.
features:
  bot_user:
    display_name: Askwire
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /askwire
      description: See what waits for you here
      usage_hint: "[start <task> | plan | token | help]"
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write # post and edit cards
      - commands # /askwire
      - channels:history # thread replies, and finding a post whose reply was lost
      - groups:history # the same, in private channels
      - im:history # the same, in DMs
      - channels:read # who is in a channel, and so may see its items in Home
      - groups:read # the same, for private channels
      - im:write # open a DM for an inbox
      - users:read # tell members from guests and outsiders
      - usergroups:read # groups as responders
      - reactions:write # mark the thread replies that were taken
      - files:write # images that agents upload
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - member_joined_channel
      - member_left_channel
      - message.channels
      - message.groups
      - message.im
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
