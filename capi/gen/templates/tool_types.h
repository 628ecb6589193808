
/* The tool information interface */
typedef struct ryk_opaque_t_enum *ryk_t_enum;
typedef struct ryk_opaque_t_cvar_handle *ryk_t_cvar_handle;
typedef struct ryk_opaque_t_pvar_handle *ryk_t_pvar_handle;
typedef struct ryk_opaque_t_pvar_session *ryk_t_pvar_session;
typedef struct ryk_opaque_t_event_registration *ryk_t_event_registration;
typedef struct ryk_opaque_t_event_instance *ryk_t_event_instance;
typedef int ryk_t_cb_safety;
typedef int ryk_t_source_order;
typedef void ryk_t_event_cb_function(ryk_t_event_instance, ryk_t_event_registration, ryk_t_cb_safety, void *);
typedef void ryk_t_event_free_cb_function(ryk_t_event_registration, ryk_t_cb_safety, void *);
typedef void ryk_t_event_dropped_cb_function(ryk_count, ryk_t_event_registration, int, ryk_t_cb_safety, void *);
