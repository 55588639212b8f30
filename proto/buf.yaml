version: v2
lint:
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_ENUM_VALUE
    - COMMENT_FIELD
    - COMMENT_ONEOF
    - COMMENT_RPC
    - COMMENT_SERVICE
breaking:
  # A field that no call returns may go, if its name and number are reserved.
  use: [FILE, FIELD_NO_DELETE_UNLESS_NAME_RESERVED, FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED]
  except: [FIELD_NO_DELETE]
